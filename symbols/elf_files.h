/* Finds a module's files on this machine. Nothing is fetched, and no descriptor stays open. */
#ifndef TARRY_SYMBOLS_ELF_FILES_H
#define TARRY_SYMBOLS_ELF_FILES_H

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Either may be NULL. */
struct elf_files {
    Elf *code;  /* the file that ran, unless it is gone or has been rebuilt */
    Elf *debug; /* its separate debug file */
    bool is_debug_the_systems;
    struct stat code_status;
};

/* `build_id` may be a file stamp. An empty one matches any file. */
struct elf_files elf_files_open(const char *path, const char *build_id);
void elf_files_close(struct elf_files *files);
/* Whether `code` was changed in place, so that its mapping is no longer safe to read. */
bool elf_files_are_overwritten(const struct elf_files *files, const char *path);

/* The contents of the section with this name; NULL if it has none, or `elf` is NULL. */
Elf_Data *elf_files_section(Elf *elf, const char *name, GElf_Shdr *header);

#endif

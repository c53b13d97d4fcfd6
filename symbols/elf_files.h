/* Finds a module's files on this machine. Nothing is fetched, and no descriptor stays open. */
#ifndef TARRY_SYMBOLS_ELF_FILES_H
#define TARRY_SYMBOLS_ELF_FILES_H

#include <gelf.h>

/* Either may be NULL. */
struct elf_files {
    Elf *code;  /* the file that ran, unless it is gone or has been rebuilt */
    Elf *debug; /* its separate debug file */
};

/* An empty `build_id` matches any file. */
struct elf_files elf_files_open(const char *path, const char *build_id);
void elf_files_close(struct elf_files *files);

/* The contents of the section with this name; NULL if it has none, or `elf` is NULL. */
Elf_Data *elf_files_section(Elf *elf, const char *name, GElf_Shdr *header);

#endif

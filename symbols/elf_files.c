#include "symbols/elf_files.h"

#include "base/macros.h"
#include "base/text.h"
#include "format/file_stamp.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

enum { MAX_BUILD_ID = 64 };

static bool has_build_id(Elf *elf, const char *build_id)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    char text[2 * MAX_BUILD_ID + 1] = "";
    for (ssize_t i = 0; i < size && i < MAX_BUILD_ID; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
    return strncmp(text, build_id, sizeof text - 1) == 0;
}

static Elf *open_matching(const char *path, const char *build_id)
{
    /* The path comes from a profile: opening a pipe or a device could block, or have an effect. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0 ||
                (build_id[0] && !has_build_id(elf, build_id)))) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

static Elf *open_by_build_id(const char *build_id)
{
    char path[PATH_MAX];
    if (strlen(build_id) < 3 || strchr(build_id, '/'))
        return NULL;
    snprintf(path, sizeof path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    return open_matching(path, build_id);
}

/* Looks where GDB does. */
static Elf *open_by_link(Elf *code, const char *code_path, const char *build_id)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(code, &checksum);
    char folder[PATH_MAX], path[2 * PATH_MAX];
    if (!link || !realpath(code_path, folder))
        return NULL;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s%s%s/%s", places[i].before, folder, places[i].after, link);
        GElf_Shdr header;
        Elf *elf = open_matching(path, build_id);
        if (elf_files_section(elf, ".symtab", &header))
            return elf;
        elf_end(elf);
    }
    return NULL;
}

struct elf_files elf_files_open(const char *path, const char *build_id)
{
    elf_version(EV_CURRENT);
    struct elf_files files = {0};
    char stamp[FILE_STAMP_SIZE] = "";
    if (stat(path, &files.code_status) == 0)
        file_stamp(stamp, &files.code_status);
    if (starts_with(build_id, FILE_STAMP_MARK)) {
        if (strcmp(build_id, stamp) != 0)
            return files;
        build_id = "";
    }
    files.code = open_matching(path, build_id);
    GElf_Shdr header;
    if (elf_files_section(files.code, ".debug_info", &header))
        return files;
    files.debug = open_by_build_id(build_id);
    files.is_debug_the_systems = files.debug;
    if (!files.debug && files.code)
        files.debug = open_by_link(files.code, path, build_id);
    return files;
}

void elf_files_close(struct elf_files *files)
{
    elf_end(files->code);
    elf_end(files->debug);
}

bool elf_files_are_overwritten(const struct elf_files *files, const char *path)
{
    const struct stat *then = &files->code_status;
    struct stat now;
    return files->code && stat(path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           (now.st_size != then->st_size || memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) != 0);
}

Elf_Data *elf_files_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

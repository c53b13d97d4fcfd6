#include "cli/launch/program.h"

#include "cli/launch/support.h"
#include "format/library_note.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *if_executable(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static char *in_folder(const char *name, const char *folder)
{
    bool as_given = *name == '/' || !folder || (strcmp(folder, ".") == 0 && strchr(name, '/'));
    return as_given ? text_of("%s", name) : text_of("%s/%s", folder, name);
}

char *program_find(const char *name, const char *folder)
{
    if (strchr(name, '/'))
        return if_executable(in_folder(name, folder));
    const char *list = getenv("PATH");
    for (list = list ? list : "/bin:/usr/bin";; list++) {
        int length = (int)strcspn(list, ":");
        char *path = if_executable(text_of("%.*s/%s", length ? length : 1, length ? list : ".", name));
        if (path)
            return path;
        list += length;
        if (!*list)
            return folder ? if_executable(in_folder(name, folder)) : NULL;
    }
}

char *program_require(const char *name, const char *folder)
{
    char *path = program_find(name, folder);
    if (path)
        return path;
    if (!strchr(name, '/') && program_find(name, "."))
        fail("cannot run %s: it is not on PATH; did you mean ./%s?", name, name);
    struct stat status;
    if (stat(in_folder(name, folder), &status) != 0)
        fail("cannot run %s: %s", name,
             strchr(name, '/') ? strerror(errno) : "no such command was found on PATH");
    fail("cannot run %s: it is %s", name, S_ISDIR(status.st_mode) ? "a folder" : "not executable");
}

enum { MOST_SEGMENTS = 64, MOST_DYNAMIC_ENTRIES = 512 };

struct elf {
    int file;
    size_t segment_count;
    ElfW(Phdr) segments[MOST_SEGMENTS];
};

/* Returns the number of whole items. */
static size_t read_items(int file, void *items, size_t item_size, size_t count, ElfW(Off) offset)
{
    ssize_t size = pread(file, items, item_size * count, (off_t)offset);
    return size < 0 ? 0 : (size_t)size / item_size;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static ElfW(Off) offset_of(const struct elf *elf, ElfW(Addr) address)
{
    for (const ElfW(Phdr) *segment = elf->segments; segment < elf->segments + elf->segment_count; segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return address - segment->p_vaddr + segment->p_offset;
    return 0;
}

/* Returns whether the file is the dynamic loader, which starts the program that its arguments name. */
static bool inspect_libraries(struct program *program, const struct elf *elf, const ElfW(Phdr) * segment)
{
    ElfW(Dyn) entries[MOST_DYNAMIC_ENTRIES];
    size_t count =
        read_items(elf->file, entries, sizeof *entries,
                   at_most(segment->p_filesz / sizeof *entries, MOST_DYNAMIC_ENTRIES), segment->p_offset);
    ElfW(Off) strings = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].d_tag == DT_STRTAB)
            strings = offset_of(elf, entries[i].d_un.d_ptr);
    bool is_loader = false;
    for (size_t i = 0; i < count && strings; i++) {
        char name[32] = "";
        if (entries[i].d_tag == DT_NEEDED || entries[i].d_tag == DT_SONAME)
            read_items(elf->file, name, 1, sizeof name - 1, strings + entries[i].d_un.d_val);
        if (entries[i].d_tag == DT_SONAME)
            is_loader =
                starts_with(name, "ld-") || starts_with(name, "ld64.so") || starts_with(name, "ld.so");
        else
            program->links_tarry |= starts_with(name, "libtarry.so") || starts_with(name, "libtarry-mpi.so");
    }
    return is_loader;
}

static bool has_note(const struct elf *elf, const ElfW(Phdr) * segment)
{
    static const struct library_note note = LIBRARY_NOTE;
    char notes[4096];
    size_t size =
        read_items(elf->file, notes, 1, at_most(segment->p_filesz, sizeof notes), segment->p_offset);
    return memmem(notes, size, &note, sizeof note) != NULL;
}

static bool changes_user(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                         (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

static struct program inspect_file(int file)
{
    struct program program = {0};
    ElfW(Ehdr) header;
    if (!read_items(file, &header, sizeof header, 1, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return program;
    if (header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return (struct program){.unreachable = "is built for another word size"};
    struct elf elf = {.file = file};
    elf.segment_count = read_items(file, elf.segments, sizeof *elf.segments,
                                   at_most(header.e_phnum, MOST_SEGMENTS), header.e_phoff);
    bool is_dynamic = false;
    for (const ElfW(Phdr) *segment = elf.segments; segment < elf.segments + elf.segment_count; segment++) {
        is_dynamic |= segment->p_type == PT_INTERP;
        program.holds_tarry |= segment->p_type == PT_NOTE && has_note(&elf, segment);
        if (segment->p_type == PT_DYNAMIC)
            is_dynamic |= inspect_libraries(&program, &elf, segment);
    }
    program.links_tarry |= program.holds_tarry;
    program.unreachable = !is_dynamic          ? "is statically linked"
                          : changes_user(file) ? "runs as another user or group"
                                               : NULL;
    return program;
}

struct program program_inspect(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (struct program){0};
    struct program program = inspect_file(file);
    close(file);
    return program;
}

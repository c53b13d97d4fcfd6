#include "rts/arena.h"

#include "format/checksum.h"
#include "rts/clock.h"
#include "rts/files.h"
#include "rts/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { SMALLEST_SEGMENT = 64 << 10, LARGEST_SEGMENT = 16 << 20, COPY_STEP = 256 << 10 };

/* Segments follow each other in the image, and never move in memory. */
struct segment {
    char *bytes;
    size_t offset, size;
    struct segment *next;
};

static struct arena {
    struct segment *first, *last;
    size_t used;
    unsigned newest_draft; /* that is in place: a slower, older snapshot must not replace it */
    bool mapped, revealed, closed;
    char path[PATH_MAX];
} arena;

void arena_complain(int error)
{
    if (error)
        rts_warn("cannot write the profile in %s: %s", rts_folder(), strerror(error));
}

static bool draft_path(char *path, size_t size, unsigned number)
{
    return rts_data_path(path, size, "%s.%u.draft", rts_file_stem(), number);
}

/* A store to a mapped page must never wait for a server, nor fail for want of space. */
static bool suits_mapping(int file)
{
    struct statfs system;
    if (rts_settings.storage != STORAGE_AUTO)
        return rts_settings.storage == STORAGE_MAPPED;
    switch (fstatfs(file, &system) == 0 ? (uint32_t)system.f_type : 0) {
    case BTRFS_SUPER_MAGIC:
        return ioctl(file, FS_IOC_SETFLAGS, &(int){FS_NOCOW_FL}) == 0;
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
        return true;
    default:
        return false;
    }
}

/* NULL if the file cannot hold the segment. */
static void *map_segment(size_t offset, size_t size)
{
    RTS_OWN_WORK;
    static char draft[PATH_MAX]; /* guarded by the lock */
    const char *path = arena.revealed ? arena.path : draft_path(draft, sizeof draft, 0) ? draft : "";
    int file = offset ? open(path, O_RDWR | O_CLOEXEC) : rts_create(path, O_RDWR | O_EXCL);
    if (file < 0)
        return NULL;
    void *bytes = MAP_FAILED;
    if ((offset || suits_mapping(file)) && posix_fallocate(file, (off_t)offset, (off_t)size) == 0)
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    close(file);
    if (bytes == MAP_FAILED && !arena.revealed)
        unlink(path);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static void advance(size_t size)
{
    __atomic_store_n(&arena.used, arena.used + size, __ATOMIC_RELEASE);
    if (arena.mapped)
        __atomic_store_n(&arena_header()->used, arena.used, __ATOMIC_RELEASE);
}

static struct image_record *next_record(void)
{
    return (struct image_record *)(arena.last->bytes + arena.used - arena.last->offset);
}

static bool grow(size_t least)
{
    size_t offset = arena.last ? arena.last->offset + arena.last->size : 0;
    size_t size = offset / 2 < LARGEST_SEGMENT ? offset / 2 : LARGEST_SEGMENT;
    size = ((size > least ? size : least) + SMALLEST_SEGMENT - 1) / SMALLEST_SEGMENT * SMALLEST_SEGMENT;
    struct segment *segment = rts_allocate(sizeof *segment);
    if (!segment)
        return false;
    *segment = (struct segment){arena.mapped ? map_segment(offset, size) : NULL, offset, size, NULL};
    if (!segment->bytes) {
        if (!(segment->bytes = rts_allocate(size))) {
            rts_free(segment, sizeof *segment);
            return false;
        }
        if (arena.mapped && arena.revealed)
            arena_header()->identity.flags |= IMAGE_OUTGROWN;
        __atomic_store_n(&arena.mapped, false, __ATOMIC_RELAXED);
    }
    if (arena.used < offset) {
        *next_record() = (struct image_record){(uint32_t)(offset - arena.used), IMAGE_PADDING};
        advance(offset - arena.used);
    }
    *(arena.last ? &arena.last->next : &arena.first) = segment;
    arena.last = segment;
    return true;
}

bool arena_open(void)
{
    arena.closed = !rts_settings.profile && !rts_settings.trace;
    arena.mapped = !arena.closed;
    if (!rts_data_path(arena.path, sizeof arena.path, "%s" IMAGE_SUFFIX, rts_file_stem()))
        arena.path[0] = '\0';
    if (!grow(sizeof(struct image_header)))
        return false;
    struct image_header *header = arena_header();
    *header = (struct image_header){
        .version = IMAGE_VERSION, .header_size = sizeof *header, .start = rts_clock_origin()};
    memcpy(header->magic, IMAGE_MAGIC, sizeof header->magic);
    strcpy(header->host, rts_host());
    advance(sizeof *header);
    return true;
}

void arena_reveal(void)
{
    char draft[PATH_MAX];
    arena_beat();
    if (arena.mapped && !(draft_path(draft, sizeof draft, 0) && rename(draft, arena.path) == 0))
        arena.mapped = false;
    arena.revealed = true;
    if (!arena.mapped)
        arena_save(false);
}

struct image_header *arena_header(void)
{
    return arena.first ? (struct image_header *)arena.first->bytes : NULL;
}

void *arena_reserve(uint32_t kind, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena.first || size > UINT32_MAX - SMALLEST_SEGMENT ||
        (arena.last->offset + arena.last->size - arena.used < size && !grow(size)))
        return NULL;
    *next_record() = (struct image_record){(uint32_t)size, kind};
    return next_record();
}

void arena_commit(void)
{
    advance(next_record()->size);
}

void arena_each_record(void (*visit)(struct image_record *record))
{
    const struct segment *segment = arena.first;
    for (size_t offset = sizeof(struct image_header); offset < arena.used;) {
        if (offset == segment->offset + segment->size)
            segment = segment->next;
        struct image_record *record = (struct image_record *)(segment->bytes + offset - segment->offset);
        visit(record);
        offset += record->size;
    }
}

void arena_withdraw(void)
{
    unlink(arena.path);
    __atomic_store_n(&arena.mapped, false, __ATOMIC_RELAXED);
}

void arena_forget(void)
{
    for (const struct segment *segment = arena.first; segment; segment = segment->next)
        (void)mmap(segment->bytes, segment->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    arena = (struct arena){0};
}

bool arena_is_mapped(void)
{
    return __atomic_load_n(&arena.mapped, __ATOMIC_RELAXED);
}

void arena_beat(void)
{
    RTS_LOCKED;
    struct image_header *header = arena_header();
    struct image_identity identity = rts_identity;
    identity.flags |= header->identity.flags & IMAGE_OUTGROWN;
    header->identity = identity;
    header->latest[(header->beats + 1) % 2] = rts_clock_read();
    __atomic_store_n(&header->beats, header->beats + 1, __ATOMIC_RELEASE);
}

size_t arena_size(void)
{
    return __atomic_load_n(&arena.used, __ATOMIC_ACQUIRE);
}

/* Other threads go on storing, as they do under a reader of the mapped file. Copying by words
 * keeps each figure whole. */
__attribute__((no_sanitize("thread"))) static void copy_range(uint64_t *copy, const struct segment **from,
                                                              size_t offset, size_t end)
{
    while (offset < end) {
        const struct segment *segment = *from;
        size_t stop = segment->offset + segment->size < end ? segment->offset + segment->size : end;
        for (; offset < stop; offset += sizeof *copy)
            *copy++ = *(const volatile uint64_t *)(segment->bytes + offset - segment->offset);
        if (offset < end)
            *from = segment->next;
    }
}

/* Taken after the records, so that its time is not before anything that they hold. */
static struct image_header header_for_copy(size_t size)
{
    RTS_LOCKED;
    arena_beat();
    struct image_header header = *arena_header();
    header.used = size;
    header.identity.flags &= ~(uint32_t)IMAGE_OUTGROWN;
    return header;
}

void arena_copy(void *copy, size_t size)
{
    const struct segment *segment = arena.first;
    struct image_header *header = copy;
    copy_range((uint64_t *)(header + 1), &segment, sizeof *header, size);
    *header = header_for_copy(size);
}

static int write_through(int file, uint64_t *words, size_t room)
{
    XXH3_state_t sum;
    XXH3_INITSTATE(&sum);
    XXH3_64bits_reset(&sum);
    const struct segment *segment = arena.first;
    size_t size = arena_size();
    for (size_t offset = sizeof(struct image_header), end; offset < size; offset = end) {
        end = size - offset < room ? size : offset + room;
        copy_range(words, &segment, offset, end);
        XXH3_64bits_update(&sum, words, end - offset);
        int error = rts_write_all(file, (off_t)offset, words, end - offset);
        if (error)
            return error;
    }
    struct image_header header = header_for_copy(size);
    header.checksum = image_finish_checksum(&sum, header);
    return rts_write_all(file, 0, &header, sizeof header);
}

/* The thread's stack may be small, and there may be no other memory. */
static int write_sealed(int file)
{
    uint64_t spare[128], *words = rts_allocate(COPY_STEP);
    int error = words ? write_through(file, words, COPY_STEP) : write_through(file, spare, sizeof spare);
    rts_free(words, COPY_STEP);
    return error;
}

/* Exchanging spares ext4 the flush that it forces when a rename replaces a file. */
static int put_in_place(const char *draft, unsigned number, bool last)
{
    RTS_LOCKED;
    if (arena.closed || (number < arena.newest_draft && !last))
        return 0;
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, arena.path, RENAME_EXCHANGE) != 0 &&
        rename(draft, arena.path) != 0)
        return errno;
    arena.newest_draft = number;
    __atomic_store_n(&arena.mapped, false, __ATOMIC_RELAXED);
    __atomic_store_n(&arena.closed, last, __ATOMIC_RELAXED);
    return 0;
}

void arena_save(bool last)
{
    RTS_OWN_WORK;
    if (__atomic_load_n(&arena.closed, __ATOMIC_RELAXED))
        return;
    static unsigned drafts;
    unsigned number = __atomic_add_fetch(&drafts, 1, __ATOMIC_RELAXED);
    char draft[PATH_MAX] = "";
    int file = draft_path(draft, sizeof draft, number) ? rts_create(draft, O_WRONLY | O_EXCL) : -2;
    int error = file == -2 ? ENAMETOOLONG : file < 0 ? errno : write_sealed(file);
    if (file >= 0 && close(file) != 0 && !error)
        error = errno;
    if (!error)
        error = put_in_place(draft, number, last);
    unlink(draft);
    if (!arena_is_mapped())
        arena_complain(error);
}

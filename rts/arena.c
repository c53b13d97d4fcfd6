#include "rts/arena.h"

#include "base/files.h"
#include "format/checksum.h"
#include "rts/clock.h"
#include "rts/identity.h"
#include "rts/spool/spool.h"
#include "rts/syscall.h"

#include <string.h>
#include <sys/mman.h>

/* A step is a multiple of every size of page. */
enum { STEP = 64 << 10, LARGEST_SEGMENT = 16 << 20, COPY_STEP = 256 << 10, SMALLEST_PAGE = 4096 };

/* Segments follow each other in the image, and never move in memory. */
struct segment {
    char *bytes;
    size_t offset, size;
    struct segment *next;
};

static struct arena {
    struct segment *first, *last;
    size_t used;
    size_t claimed; /* how much of the image has its room in the spool */
    size_t limit;   /* of its file */
    bool is_shared;
} arena;

static void stop_sharing(void)
{
    if (arena.is_shared)
        arena_header()->identity.flags |= IMAGE_OUTGROWN;
    __atomic_store_n(&arena.is_shared, false, __ATOMIC_RELAXED);
}

/* mremap maps a shared file once more, from a page that is mapped already. That needs no descriptor, and
 * works in whatever namespace the program has entered since. */
static char *map_segment(size_t offset, size_t size)
{
    if (SPOOL_IMAGE_OFFSET + offset + size > arena.limit)
        return NULL;
    char *last_step = arena.last->bytes + arena.last->size - STEP;
    char *again = rts_mapped(rts_syscall(SYS_mremap, last_step, 0, STEP + size, MREMAP_MAYMOVE));
    if (!again)
        return spool_map(SPOOL_IMAGE_OFFSET + offset, size);
    rts_syscall(SYS_munmap, again, STEP);
    return again + STEP;
}

/* Where the spool is full, a store would be SIGBUS, but the kernel's own store fails with EFAULT. */
static bool claim_page(char *page)
{
    if (rts_syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, page, sizeof(uint64_t)) == -EFAULT)
        return false;
    memset(page, 0, sizeof(uint64_t));
    return true;
}

static bool make_private(char *bytes, size_t size)
{
    return rts_mapped(rts_syscall(SYS_mmap, bytes, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0));
}

/* Makes the last segment safe to store in, up to `end` in the image. */
static bool claim(size_t end)
{
    const struct segment *last = arena.last;
    for (; arena.is_shared && arena.claimed < end; arena.claimed += SMALLEST_PAGE) {
        char *page = last->bytes + arena.claimed - last->offset;
        if (claim_page(page))
            continue;
        if (!make_private(page, (size_t)(last->bytes + last->size - page)))
            return false;
        stop_sharing();
    }
    return true;
}

static void advance(size_t size)
{
    __atomic_store_n(&arena.used, arena.used + size, __ATOMIC_RELEASE);
    if (arena.is_shared)
        __atomic_store_n(&arena_header()->used, arena.used, __ATOMIC_RELEASE);
}

static struct image_record *next_record(void)
{
    return (struct image_record *)(arena.last->bytes + arena.used - arena.last->offset);
}

static bool grow(size_t least)
{
    size_t offset = arena.last->offset + arena.last->size;
    size_t size = offset / 2 < LARGEST_SEGMENT ? offset / 2 : LARGEST_SEGMENT;
    size = ((size > least ? size : least) + STEP - 1) / STEP * STEP;
    if (arena.used < offset) {
        if (!claim(arena.used + sizeof(struct image_record)))
            return false;
        *next_record() = (struct image_record){(uint32_t)(offset - arena.used), IMAGE_PADDING};
        advance(offset - arena.used);
    }
    struct segment *segment = rts_allocate(sizeof *segment);
    char *shared = segment && arena.is_shared ? map_segment(offset, size) : NULL;
    char *bytes = shared || !segment ? shared : rts_allocate(size);
    if (!bytes) {
        rts_free(segment, sizeof *segment);
        return false;
    }
    if (!shared)
        stop_sharing();
    *segment = (struct segment){bytes, offset, size, NULL};
    __atomic_store_n(&arena.last->next, segment, __ATOMIC_RELEASE);
    arena.last = segment;
    arena.claimed = offset;
    return true;
}

bool arena_open(void)
{
    struct segment *first = rts_allocate(sizeof *first);
    char *shared =
        first && (rts_settings.profile || rts_settings.trace) ? spool_join(STEP, &arena.limit) : NULL;
    char *bytes = shared || !first ? shared : rts_allocate(STEP);
    if (!bytes)
        return false;
    *first = (struct segment){bytes + SPOOL_IMAGE_OFFSET, 0, STEP - SPOOL_IMAGE_OFFSET, NULL};
    arena.first = arena.last = first;
    arena.claimed = first->size;
    arena.is_shared = shared;
    struct image_header *header = arena_header();
    *header = (struct image_header){
        .version = IMAGE_VERSION, .header_size = sizeof *header, .start = rts_clock_origin()};
    strcpy(header->host, rts_host());
    advance(sizeof *header);
    return true;
}

void arena_reveal(void)
{
    uint64_t magic;
    memcpy(&magic, IMAGE_MAGIC, sizeof magic);
    arena_beat();
    __atomic_store_n((uint64_t *)arena_header(), magic, __ATOMIC_RELEASE);
}

struct image_header *arena_header(void)
{
    return arena.first ? (struct image_header *)arena.first->bytes : NULL;
}

void *arena_reserve(uint32_t kind, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena.first || size > UINT32_MAX - STEP ||
        (arena.last->offset + arena.last->size - arena.used < size && !grow(size)) ||
        !claim(arena.used + size))
        return NULL;
    *next_record() = (struct image_record){(uint32_t)size, kind};
    return next_record();
}

void arena_commit(void)
{
    advance(next_record()->size);
}

void arena_each_record(void (*visit)(struct image_record *record, void *data), void *data)
{
    const struct segment *segment = arena.first;
    for (size_t offset = sizeof(struct image_header); offset < arena.used;) {
        if (offset == segment->offset + segment->size)
            segment = segment->next;
        struct image_record *record = (struct image_record *)(segment->bytes + offset - segment->offset);
        visit(record, data);
        offset += record->size;
    }
}

size_t arena_offset_of(const void *record)
{
    const struct segment *segment = arena.first;
    while ((uintptr_t)record - (uintptr_t)segment->bytes >= segment->size)
        segment = segment->next;
    return segment->offset + (size_t)((const char *)record - segment->bytes);
}

void arena_forget(void)
{
    for (const struct segment *segment = arena.first; segment; segment = segment->next) {
        size_t before = segment == arena.first ? SPOOL_IMAGE_OFFSET : 0;
        make_private(segment->bytes - before, before + segment->size);
    }
    arena = (struct arena){0};
    spool_forked();
}

bool arena_is_shared(void)
{
    return __atomic_load_n(&arena.is_shared, __ATOMIC_RELAXED);
}

void arena_beat(void)
{
    RTS_LOCKED;
    struct image_header *header = arena_header();
    struct image_identity identity = rts_identity;
    identity.flags |= header->identity.flags & IMAGE_OUTGROWN;
    header->identity = identity;
    clock_beat(header, rts_clock_read());
}

size_t arena_size(void)
{
    return __atomic_load_n(&arena.used, __ATOMIC_ACQUIRE);
}

/* Other threads go on storing, as they do under the keeper. Copying by words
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
        int error = write_all(file, (off_t)offset, words, end - offset);
        if (error)
            return error;
    }
    struct image_header header = header_for_copy(size);
    header.checksum = image_finish_checksum(&sum, header);
    return write_all(file, 0, &header, sizeof header);
}

/* There may be no memory left. */
int arena_write(int file)
{
    uint64_t spare[128], *words = rts_allocate(COPY_STEP);
    int error = words ? write_through(file, words, COPY_STEP) : write_through(file, spare, sizeof spare);
    rts_free(words, COPY_STEP);
    return error;
}

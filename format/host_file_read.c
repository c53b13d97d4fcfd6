#include "base/files.h"
#include "format/checksum.h"
#include "format/host_file.h"
#include "format/profile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char CUT_SHORT[] = "is cut short";
static const char GARBLED[] = HOST_ENTRY_GARBLED;
static const char NO_MEMORY[] = "needs more memory than there is";

const char *host_entry_read(int file, uint64_t offset, struct host_entry *entry)
{
    if (!read_all(file, (off_t)offset, entry, sizeof *entry))
        return CUT_SHORT;
    if (entry->magic != HOST_ENTRY_MAGIC ||
        entry->head_checksum != XXH3_64bits(entry, offsetof(struct host_entry, head_checksum)) ||
        entry->kind > HOST_WITHDRAWN || entry->size < sizeof *entry || entry->size > INT64_MAX / 2 ||
        entry->size % HOST_ENTRY_ALIGNMENT || entry->previous >= offset)
        return GARBLED;
    if (entry->kind == HOST_WITHDRAWN)
        return NULL;
    return entry->image.used / HOST_MOST_EXPANSION > offset + entry->size
               ? GARBLED
               : image_check_header(&entry->image, sizeof entry->image);
}

/* `*body` is from malloc, also after a fault. */
static const char *read_body(int file, uint64_t offset, const struct host_entry *entry, char **body)
{
    size_t size = entry->size - sizeof *entry;
    if (!(*body = malloc(size + 1)))
        return NO_MEMORY;
    if (!read_all(file, (off_t)(offset + sizeof *entry), *body, size))
        return CUT_SHORT;
    return XXH3_64bits(*body, size) == entry->body_checksum ? NULL : GARBLED;
}

/* An earlier entry may reach further than the last does: the keeper's own records come and go. */
static const char *apply(int file, uint64_t offset, const struct host_entry *entry, char *image, size_t room)
{
    char *body;
    const char *fault = read_body(file, offset, entry, &body);
    for (size_t at = 0, end = entry->size - sizeof *entry; !fault && at < end;) {
        const struct host_piece *piece = (const void *)(body + at);
        at += sizeof *piece;
        if (piece->size > end - at || piece->offset < sizeof entry->image ||
            piece->offset > entry->image.used || piece->size > entry->image.used - piece->offset) {
            fault = GARBLED;
            break;
        }
        if (piece->offset < room)
            memcpy(image + piece->offset, body + at,
                   piece->size < room - piece->offset ? piece->size : room - piece->offset);
        at += piece->size + -piece->size % HOST_ENTRY_ALIGNMENT;
    }
    free(body);
    return fault;
}

const char *host_entry_load(int file, uint64_t offset, const struct host_entry *entry, void *image)
{
    uint64_t chain[HOST_LONGEST_CHAIN] = {offset};
    size_t length = 1, room = entry->image.used, reach = sizeof entry->image;
    struct host_entry link = *entry;
    for (const char *fault; link.previous; length++) {
        if (length == HOST_LONGEST_CHAIN)
            return GARBLED;
        if ((fault = host_entry_read(file, chain[length] = link.previous, &link)))
            return fault;
        if (link.process != entry->process || link.kind != HOST_IMAGE ||
            link.size > chain[length - 1] - chain[length])
            return GARBLED;
    }
    for (const char *fault; length--;) {
        size_t used = link.image.used < room ? link.image.used : room;
        if (used > reach)
            memset((char *)image + reach, 0, used - reach);
        reach = used;
        if ((fault = apply(file, chain[length], &link, image, room)) ||
            (length && (fault = host_entry_read(file, chain[length - 1], &link))))
            return fault;
    }
    memcpy(image, &entry->image, sizeof entry->image);
    return reach == room ? NULL : GARBLED;
}

static const char *read_header(int file, struct host_file_header *header)
{
    if (!read_all(file, 0, header, sizeof *header))
        return CUT_SHORT;
    if (memcmp(header->magic, HOST_FILE_MAGIC, sizeof header->magic) != 0)
        return IMAGE_FOREIGN;
    if (header->version > IMAGE_VERSION)
        return IMAGE_TOO_NEW;
    return header->version < 2 || header->header_size != sizeof *header ? "has a garbled header" : NULL;
}

/* Where the next entry after a garbled one may begin; `end` if there is none. */
static uint64_t next_magic(int file, uint64_t offset, uint64_t end)
{
    uint32_t words[4096];
    for (offset += HOST_ENTRY_ALIGNMENT; offset < end; offset += sizeof words) {
        ssize_t size = pread(file, words, sizeof words, (off_t)offset);
        for (ssize_t at = 0; at + HOST_ENTRY_ALIGNMENT <= size; at += HOST_ENTRY_ALIGNMENT)
            if (words[(size_t)at / sizeof *words] == HOST_ENTRY_MAGIC)
                return offset + (size_t)at;
    }
    return end;
}

static bool add(struct host_listing *listing, const struct host_listed *listed)
{
    size_t count = listing->count;
    if (!(count & (count - 1))) { /* doubles at each power of two */
        struct host_listed *more = reallocarray(listing->processes, count ? 2 * count : 1, sizeof *more);
        if (!more)
            return false;
        listing->processes = more;
    }
    listing->processes[listing->count++] = *listed;
    return true;
}

static int by_offset(const void *a, const void *b)
{
    return COMPARE(((const struct host_listed *)a)->offset, ((const struct host_listed *)b)->offset);
}

static int by_process(const void *left, const void *right)
{
    const struct host_listed *a = left, *b = right;
    return a->entry.process != b->entry.process ? COMPARE(a->entry.process, b->entry.process)
                                                : by_offset(a, b);
}

static void keep_last_entries(struct host_listing *listing)
{
    struct host_listed *all = listing->processes;
    size_t kept = 0;
    qsort(all, listing->count, sizeof *all, by_process);
    for (size_t i = 0; i < listing->count; i++)
        if (all[i].entry.kind == HOST_IMAGE &&
            (i + 1 == listing->count || all[i + 1].entry.process != all[i].entry.process))
            all[kept++] = all[i];
    qsort(all, listing->count = kept, sizeof *all, by_offset);
}

/* Past the whole part, a writer may have been cut off, or a server may not have had all its bytes yet. */
static bool is_written(int file, const struct host_listed *listed)
{
    char *body;
    const char *fault = read_body(file, listed->offset, &listed->entry, &body);
    free(body);
    return !fault;
}

const char *host_file_list(int file, struct host_listing *listing)
{
    struct host_file_header header;
    struct stat status;
    *listing = (struct host_listing){.end = sizeof header};
    const char *first_fault = read_header(file, &header);
    if (first_fault || fstat(file, &status) != 0)
        return first_fault ? first_fault : CUT_SHORT;
    uint64_t size = (uint64_t)status.st_size, whole = header.whole_size < size ? header.whole_size : size;
    first_fault = whole < header.whole_size ? CUT_SHORT : NULL;
    for (struct host_listed listed = {.offset = sizeof header}; listed.offset < size;) {
        const char *fault = host_entry_read(file, listed.offset, &listed.entry);
        if (!fault && listed.entry.size > size - listed.offset)
            fault = CUT_SHORT;
        if (listed.offset >= whole && (fault || !is_written(file, &listed)))
            break;
        if (!fault && !add(listing, &listed))
            return NO_MEMORY;
        first_fault = first_fault ? first_fault : fault;
        listed.offset = fault ? next_magic(file, listed.offset, whole)
                              : (listing->end = listed.offset + listed.entry.size);
    }
    if (listing->count)
        keep_last_entries(listing);
    return first_fault;
}

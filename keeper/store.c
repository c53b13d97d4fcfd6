#include "keeper/store.h"

#include "base/files.h"
#include "base/folders.h"
#include "base/macros.h"
#include "format/data_folder.h"
#include "format/host_file.h"
#include "keeper/kept_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

enum {
    BATCH = 4 << 20,
    MOST_REMEMBERED = 64 << 20, /* of final entries, for when the file is destroyed */
    LEAST_WASTE = 1 << 20,      /* that is worth a new file while the job runs */
    SPARE_ROOM = 256 << 10,
};

/* One process's part of the file. */
struct stored {
    struct stored *next;
    spool_image_id id;
    uint64_t offset;     /* of its last entry; 0 if it has none */
    uint64_t new_offset; /* of the one that is being written */
    uint64_t base_bytes, chain_bytes;
    uint32_t chain_length; /* 0 if the next entry has to be a base */
    struct host_memory memory;
    struct host_entry *entry; /* that waits to be written or, if final, is remembered */
    bool is_waiting, has_ended;
    struct stored *next_waiting;
};

static struct kept_file kept = {.file = -1};
static struct stored *all, **all_end = &all, *waiting, **waiting_end = &waiting;
static size_t inherited;             /* how many of the first in `all` an earlier keeper wrote */
static uint64_t end, size, reserved; /* of the entries; of the file; of its room on the disk */
static uint64_t ended_bytes, live_bytes, remembered_bytes;
static bool is_local, is_intact, is_anew, is_last;
static int open_error;

static struct stored *add_stored(spool_image_id id)
{
    struct stored *stored = calloc(1, sizeof *stored);
    if (stored) {
        stored->id = id;
        *all_end = stored;
        all_end = &stored->next;
    }
    return stored;
}

static void take_over(void)
{
    struct host_listing listing;
    bool is_sound = !host_file_list(kept.file, &listing);
    for (size_t i = 0; i < listing.count; i++) {
        struct stored *stored = add_stored(listing.processes[i].entry.process);
        if (!stored)
            break;
        stored->offset = listing.processes[i].offset;
        stored->has_ended = true;
        ended_bytes += stored->chain_bytes = listing.processes[i].entry.size;
        inherited++;
    }
    free(listing.processes);
    size = end = listing.end;
    struct host_file_header header = host_file_header(end);
    if (is_sound || !listing.count)
        open_error =
            ftruncate(kept.file, (off_t)end) == 0 ? write_all(kept.file, 0, &header, sizeof header) : errno;
}

static void reserve_room(void)
{
    uint64_t needed = end + live_bytes + SPARE_ROOM;
    if (is_local && needed > reserved &&
        fallocate(kept.file, FALLOC_FL_KEEP_SIZE, (off_t)end, (off_t)(2 * (needed - end))) == 0)
        reserved = end + 2 * (needed - end);
}

static bool is_on_this_host(int file)
{
    enum { ZFS = 0x2fc12fc1 };
    static const uint32_t kinds[] = {
        EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,    F2FS_SUPER_MAGIC, ZFS,
        TMPFS_MAGIC,      RAMFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    bool is_known = fstatfs(file, &system) == 0;
    for (size_t i = 0; is_known && i < COUNT_OF(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

static void open_file(void)
{
    if (kept.file >= 0 || (open_error = kept_file_open(&kept, keeper.plan.folder, IMAGE_SUFFIX)))
        return;
    is_local = is_on_this_host(kept.file);
    take_over();
}

void store_open(void)
{
    static bool is_tried;
    if (is_tried)
        return;
    is_tried = true;
    open_file();
    reserve_room();
}

bool store_is_local(void)
{
    return is_local;
}

bool store_begin(bool ends_job)
{
    open_file();
    is_last = ends_job;
    is_intact = kept.file >= 0 && !open_error && kept_file_is_intact(&kept, size);
    uint64_t needed = ended_bytes + (is_last ? 0 : live_bytes) + sizeof(struct host_file_header),
             waste = end > needed ? end - needed : 0;
    is_anew = !is_intact || (is_last ? waste > end / 8 : waste > 2 * needed + LEAST_WASTE);
    return is_anew;
}

static struct stored *stored_of(struct member *member)
{
    struct stored *stored = all;
    for (size_t i = 0; !member->stored && i < inherited; i++, stored = stored->next) {
        if (stored->id == member->id) {
            ended_bytes -= stored->chain_bytes;
            live_bytes += stored->chain_bytes;
            stored->has_ended = false;
            member->stored = stored;
        }
    }
    return member->stored ? member->stored : (member->stored = add_stored(member->id));
}

static void end_chain(struct stored *stored)
{
    free(stored->memory.hashes);
    stored->memory = (struct host_memory){0};
    stored->has_ended = true;
    live_bytes -= stored->chain_bytes;
    ended_bytes += stored->chain_bytes;
}

static void enqueue(struct stored *stored, struct host_entry *entry)
{
    free(stored->entry);
    stored->entry = entry;
    if (stored->is_waiting)
        return;
    stored->is_waiting = true;
    stored->next_waiting = NULL;
    *waiting_end = stored;
    waiting_end = &stored->next_waiting;
}

void store_put(struct member *member, const struct image_header *image, bool is_final)
{
    struct stored *stored = stored_of(member);
    if (!stored)
        return;
    bool continues = !is_final && !is_anew && stored->chain_length &&
                     stored->chain_length < HOST_LONGEST_CHAIN &&
                     stored->chain_bytes < 2 * stored->base_bytes;
    struct host_entry *entry =
        host_entry_make(image, stored->id, continues ? stored->offset : 0, is_final ? NULL : &stored->memory);
    if (entry)
        enqueue(stored, entry);
    if (is_final)
        end_chain(stored);
}

void store_withdraw(struct member *member)
{
    struct stored *stored = member->stored || inherited ? stored_of(member) : NULL;
    struct host_entry *entry = stored && stored->offset ? malloc(sizeof *entry) : NULL;
    if (entry) {
        *entry = host_entry_withdrawing(member->id);
        enqueue(stored, entry);
    }
    if (stored)
        end_chain(stored);
}

void store_abandon(struct member *member)
{
    if (member->stored)
        end_chain(member->stored);
}

/* Small entries go out together, as a file server likes it. */
struct writer {
    int file, error;
    uint64_t offset;
    char *batch;
    size_t held;
};

static void flush(struct writer *writer)
{
    if (!writer->error)
        writer->error =
            write_all(writer->file, (off_t)(writer->offset - writer->held), writer->batch, writer->held);
    writer->held = 0;
}

static void write_bytes(struct writer *writer, const void *bytes, size_t count)
{
    if (writer->held + count > BATCH)
        flush(writer);
    if (count <= BATCH && (writer->batch || (writer->batch = malloc(BATCH)))) {
        memcpy(writer->batch + writer->held, bytes, count);
        writer->held += count;
    } else if (!writer->error) {
        writer->error = write_all(writer->file, (off_t)writer->offset, bytes, count);
    }
    writer->offset += count;
}

static int finish_writing(struct writer *writer)
{
    uint64_t entries_end = writer->offset;
    if (is_last)
        write_bytes(writer, HOST_FILE_TAIL, strlen(HOST_FILE_TAIL));
    flush(writer);
    free(writer->batch);
    struct host_file_header header = host_file_header(entries_end);
    if (!writer->error && (is_last || writer->file != kept.file))
        writer->error = write_all(writer->file, 0, &header, sizeof header);
    return writer->error;
}

static void note_size(const struct writer *writer)
{
    size = writer->offset;
    end = size - (is_last ? strlen(HOST_FILE_TAIL) : 0);
}

static int append(void)
{
    struct writer writer = {.file = kept.file, .offset = end};
    for (struct stored *stored = waiting; stored; stored = stored->next_waiting) {
        stored->new_offset = writer.offset;
        write_bytes(&writer, stored->entry, stored->entry->size);
    }
    int error = finish_writing(&writer);
    if (error || (error = kept_file_publish(&kept)))
        size = end;
    else
        note_size(&writer);
    if ((error || (is_last && reserved)) && ftruncate(kept.file, (off_t)size) == 0)
        reserved = 0;
    return error;
}

/* What the old file has of a process, as one entry from malloc; NULL if that is lost. */
static struct host_entry *salvage(const struct stored *stored)
{
    struct host_entry head;
    if (!stored->offset || host_entry_read(kept.file, stored->offset, &head) || head.process != stored->id ||
        head.kind != HOST_IMAGE)
        return NULL;
    struct image_header *image = malloc(head.image.used);
    struct host_entry *entry = image && !host_entry_load(kept.file, stored->offset, &head, image)
                                   ? host_entry_make(image, stored->id, 0, NULL)
                                   : NULL;
    free(image);
    return entry;
}

static int write_anew(void)
{
    struct draft draft;
    int error = kept_file_begin_anew(&kept, &draft, keeper.plan.folder, IMAGE_SUFFIX);
    if (error)
        return error;
    struct writer writer = {.file = draft.file, .offset = sizeof(struct host_file_header)};
    for (struct stored *stored = all; stored; stored = stored->next) {
        struct host_entry *salvaged = stored->entry ? NULL : salvage(stored),
                          *entry = salvaged ? salvaged : stored->entry;
        stored->new_offset = entry && entry->kind == HOST_IMAGE ? writer.offset : 0;
        if (stored->new_offset)
            write_bytes(&writer, entry, entry->size);
        free(salvaged);
    }
    if ((error = kept_file_end_anew(&kept, &draft, finish_writing(&writer))))
        return error;
    note_size(&writer);
    reserved = open_error = 0;
    for (struct stored *stored = all; stored; stored = stored->next)
        stored->offset = stored->new_offset;
    return 0;
}

static void note_written(struct stored *stored)
{
    const struct host_entry *entry = stored->entry;
    uint64_t *total = stored->has_ended ? &ended_bytes : &live_bytes;
    *total -= stored->chain_bytes;
    stored->offset = entry->kind == HOST_IMAGE ? stored->new_offset : 0;
    stored->base_bytes = entry->previous ? stored->base_bytes : entry->size;
    stored->chain_bytes = stored->offset ? entry->size + (entry->previous ? stored->chain_bytes : 0) : 0;
    stored->chain_length = 1 + (entry->previous ? stored->chain_length : 0);
    *total += stored->chain_bytes;
}

static void settle_waiting(bool is_written)
{
    struct stored *first = waiting;
    waiting = NULL;
    waiting_end = &waiting;
    for (struct stored *stored = first, *next; stored; stored = next) {
        struct host_entry *entry = stored->entry;
        next = stored->next_waiting;
        if (is_written)
            note_written(stored);
        else
            stored->chain_length = 0;
        stored->is_waiting = false;
        stored->entry = NULL;
        if (!is_written && stored->has_ended) {
            enqueue(stored, entry);
        } else if (stored->has_ended && stored->offset && remembered_bytes + entry->size <= MOST_REMEMBERED) {
            remembered_bytes += entry->size;
            stored->entry = entry;
        } else {
            free(entry);
        }
    }
}

int store_commit(void)
{
    int error = is_anew ? write_anew() : 0;
    if (is_intact && (!is_anew || error))
        error = append();
    settle_waiting(!error);
    if (!error && !is_last)
        reserve_room();
    /* Only programs that started other programs have been here. */
    if (!error && is_last && !ended_bytes && !live_bytes)
        unlink(kept.path);
    return error;
}

bool store_has_unwritten(void)
{
    return waiting;
}

void store_mirror(const char *folder, bool is_final)
{
    static bool is_linked;
    struct kept_file mirror = {.file = -1};
    struct draft draft;
    if (kept.file < 0 || (is_linked && !is_final) || !folders_differ(folder, keeper.plan.folder))
        return;
    is_linked = !is_final;
    if (!is_final && data_path(mirror.path, folder, keeper.plan.stem, IMAGE_SUFFIX) == 0) {
        unlink(mirror.path);
        is_linked = symlink(kept.path, mirror.path) == 0;
    } else if (is_final && kept_file_begin_anew(&mirror, &draft, folder, IMAGE_SUFFIX) == 0) {
        draft_finish(&draft, kept_file_copy(&kept, draft.file, size));
    }
}

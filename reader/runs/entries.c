#include "reader/runs/entries.h"

#include "reader/support/copy.h"

#include <stdlib.h>

struct moved_entry {
    uint64_t process, offset;
};

static bool lies_at(int descriptor, uint64_t offset, uint64_t process, struct host_listed *found)
{
    found->offset = offset;
    return !host_entry_read(descriptor, offset, &found->entry) && found->entry.process == process &&
           found->entry.kind == HOST_IMAGE;
}

static bool has_moved(int descriptor, GHashTable *moved, uint64_t process, struct host_listed *found)
{
    const struct moved_entry *entry = g_hash_table_lookup(moved, &process);
    return entry && lies_at(descriptor, entry->offset, process, found);
}

/* One listing serves all the file's processes, whichever worker reads them. */
static const char *list_again(int descriptor, GHashTable *moved)
{
    struct host_listing listing;
    const char *fault = host_file_list(descriptor, &listing);
    for (size_t i = 0; i < listing.count; i++) {
        struct moved_entry entry = {listing.processes[i].entry.process, listing.processes[i].offset};
        g_hash_table_add(moved, copy_bytes(&entry, sizeof entry));
    }
    free(listing.processes);
    return fault;
}

const char *entry_find(struct source *source, const struct run_file *file, struct host_listed *found)
{
    const char *fault = source_open_file(source, file->name);
    if (fault || lies_at(source->file, file->offset, file->process, found))
        return fault;
    static GMutex lock;
    g_mutex_lock(&lock);
    GHashTable *moved = source->run->storage->moved_entries;
    if (!has_moved(source->file, moved, file->process, found)) {
        const char *file_fault = list_again(source->file, moved);
        if (!has_moved(source->file, moved, file->process, found))
            fault = file_fault ? file_fault : "changed while it was being read";
    }
    g_mutex_unlock(&lock);
    return fault;
}

const char *entry_load(const struct source *source, const struct host_listed *found, struct buffer *image)
{
    const char *fault = buffer_resize(image, found->entry.image.used);
    return fault ? fault : host_entry_load(source->file, found->offset, &found->entry, image->bytes);
}

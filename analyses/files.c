#include "analyses/files.h"

#include <string.h>

static void add_tally(struct file_use *file, const struct model_tally *tally)
{
    file->time += tally->time;
    if (tally->detail == FILE_READ) {
        file->reads += tally->count;
        file->bytes_read += tally->amount;
        file->read_time += tally->time;
    } else if (tally->detail == FILE_WRITE) {
        file->writes += tally->count;
        file->bytes_written += tally->amount;
        file->write_time += tally->time;
    } else {
        file->other_calls += tally->count;
    }
}

static int by_time(const void *left, const void *right)
{
    const struct file_use *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : strcmp(a->path, b->path);
}

GArray *files_list(const struct model *model)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct file_use));
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal); /* path -> index + 1 */
    for (uint32_t i = 0; i < model->tally_count; i++) {
        const struct model_tally *tally = &model->tallies[i];
        if (tally->kind != TALLY_FILE)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, tally->text));
        if (!count) {
            count = g_array_append_vals(files, &(struct file_use){.path = tally->text}, 1)->len;
            g_hash_table_insert(counts, (void *)tally->text, GUINT_TO_POINTER(count));
        }
        add_tally(&g_array_index(files, struct file_use, count - 1), tally);
    }
    g_array_sort(files, by_time);
    return files;
}

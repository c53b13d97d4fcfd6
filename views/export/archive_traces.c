#include "views/export/archive_traces.h"

#include "reader/team/team.h"
#include "reader/trace/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

struct search {
    const struct run *run;
    GString **found; /* by file, packed: see add_process */
};

void packed_trace_free(struct packed_trace *trace)
{
    g_free(trace->name);
    g_free(trace->path);
    g_array_unref(trace->parts);
    g_hash_table_unref(trace->processes);
    g_free(trace);
}

static void find_trace(void *state, const struct process *process)
{
    const struct search *search = state;
    const struct trace_status *status = trace_find_status(process->profile);
    if (!status)
        return;
    g_autofree char *path = trace_file_find(search->run, NULL, process, status);
    /* An entry is packed under another name, by which its trace would not be found. */
    g_autofree char *name =
        process->file->is_entry ? trace_file_name(process, status) : g_path_get_basename(path);
    GString *found = search->found[process->file_index] = g_string_new(NULL);
    pack_text(found, name);
    pack_text(found, path);
    pack_number(found, status->process);
    pack_number(found, process->file_index);
    pack_number(found, (uint64_t)((const char *)&status->written - (const char *)process->image));
    pack_number(found, status->written);
}

static void add_process(struct unpacker *from, GHashTable *by_name, GPtrArray *traces,
                        struct packed_trace **by_file, struct trace_mend *mends)
{
    const char *name = unpack_text(from), *path = unpack_text(from);
    struct packed_trace *trace = g_hash_table_lookup(by_name, name);
    if (!trace) {
        trace = g_new(struct packed_trace, 1);
        *trace = (struct packed_trace){g_strdup(name), g_strdup(path), 0,
                                       g_array_new(false, false, sizeof(struct kept_part)),
                                       g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(by_name, trace->name, trace);
        g_ptr_array_add(traces, trace);
    }
    g_hash_table_add(trace->processes, GSIZE_TO_POINTER(unpack_number(from)));
    size_t file = unpack_number(from);
    by_file[file] = trace;
    mends[file].place = unpack_number(from);
    mends[file].written = unpack_number(from);
}

/* From the first bad chunk on, the file is kept as it is. Packs the size, then the parts. */
static void choose_parts(const struct packed_trace *trace, int file, uint64_t size, GString *packed)
{
    g_autoptr(GArray) parts = g_array_new(false, true, sizeof(struct kept_part));
    g_array_set_size(parts, 1);
    struct trace_file_header header;
    struct trace_chunk head;
    uint64_t offset = sizeof header, dropped = 0;
    bool is_shared = !trace_file_read_header(file, &header, &size) && header.version > 1;
    while (is_shared && !trace_file_read_chunk_head(file, size, offset, &head)) {
        offset += sizeof head + head.size;
        if (g_hash_table_contains(trace->processes, GUINT_TO_POINTER(head.process)))
            continue;
        dropped += sizeof head + head.size;
        if (g_array_index(parts, struct kept_part, parts->len - 1).packed_offset < offset - dropped)
            g_array_set_size(parts, parts->len + 1);
        g_array_index(parts, struct kept_part, parts->len - 1) = (struct kept_part){offset, offset - dropped};
    }
    pack_number(packed, size - dropped);
    pack_number(packed, parts->len);
    pack_bytes(packed, parts->data, parts->len * sizeof(struct kept_part));
}

/* One member of the team looks at each file, so that all agree while it grows. A file that cannot be read
 * gets no parts. */
static void measure(struct run *run, const GPtrArray *traces)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    size_t first, end;
    team_share(traces->len, &first, &end);
    for (size_t i = first; i < end; i++) {
        const struct packed_trace *trace = traces->pdata[i];
        int file;
        struct stat status;
        const char *fault = file_open(AT_FDCWD, trace->path, &file, &status);
        pack_text(packed, fault ? fault : "");
        if (!fault) {
            choose_parts(trace, file, (uint64_t)status.st_size, packed);
            close(file);
        }
    }
    team_join_messages(packed);
    struct unpacker from = unpacker_of(packed);
    for (guint i = 0; i < traces->len; i++) {
        struct packed_trace *trace = traces->pdata[i];
        const char *fault = unpack_text(&from);
        if (*fault) {
            problems_add(run->problems, PROBLEM_AMBIGUOUS, "%s %s, so the archive lacks it", trace->path,
                         fault);
            continue;
        }
        trace->packed_size = unpack_number(&from);
        g_array_set_size(trace->parts, (guint)unpack_number(&from));
        unpack_into(&from, trace->parts->data, trace->parts->len * sizeof(struct kept_part));
    }
}

/* The last part that begins at or before `offset`. */
static const struct kept_part *part_at(const GArray *parts, uint64_t offset, bool is_packed)
{
    guint first = 0, end = parts->len;
    while (end - first > 1) {
        guint middle = first + (end - first) / 2;
        const struct kept_part *part = &g_array_index(parts, struct kept_part, middle);
        *((is_packed ? part->packed_offset : part->offset) <= offset ? &first : &end) = middle;
    }
    return &g_array_index(parts, struct kept_part, first);
}

static uint64_t packed_end(const GArray *parts, const struct kept_part *part)
{
    return part + 1 < (const struct kept_part *)(void *)parts->data + parts->len ? part[1].packed_offset
                                                                                 : UINT64_MAX;
}

static struct trace_mend mended(const struct packed_trace *trace, struct trace_mend mend)
{
    if (!trace || !trace->parts->len)
        return (struct trace_mend){0};
    const struct kept_part *part = part_at(trace->parts, mend.written, false);
    uint64_t written =
        MIN(part->packed_offset + (mend.written - part->offset), packed_end(trace->parts, part));
    return (struct trace_mend){written == mend.written ? 0 : mend.place, written};
}

bool archive_traces_find(struct run *run, GPtrArray *traces, struct trace_mend *mends, GError **error)
{
    g_autofree GString **found = g_new0(GString *, run->file_count);
    if (!run_walk(run, NULL, &(struct visitor){.visit = find_trace}, &(struct search){run, found}, error))
        return false;
    g_autoptr(GString) processes = g_string_new(NULL);
    for (size_t i = 0; i < run->file_count; i++) {
        g_autoptr(GString) one = found[i];
        if (one)
            pack_bytes(processes, one->str, one->len);
    }
    team_join_messages(processes);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree struct packed_trace **by_file = g_new0(struct packed_trace *, run->file_count);
    for (struct unpacker from = unpacker_of(processes); unpack_has_more(&from);)
        add_process(&from, by_name, traces, by_file, mends);
    measure(run, traces);
    for (size_t i = 0; i < run->file_count; i++)
        mends[i] = mended(by_file[i], mends[i]);
    return true;
}

const char *packed_trace_read(const struct packed_trace *trace, int descriptor, uint64_t offset, char *bytes,
                              size_t size, size_t *got)
{
    const char *fault = NULL;
    *got = 0;
    for (size_t count = 1; !fault && count && *got < size; *got += count, offset += count) {
        const struct kept_part *part = part_at(trace->parts, offset, true);
        fault = file_read(descriptor, part->offset + (offset - part->packed_offset), bytes + *got,
                          MIN(size - *got, packed_end(trace->parts, part) - offset), &count);
    }
    return fault;
}

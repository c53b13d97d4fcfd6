#include "reader/trace/trace_file.h"

#include "reader/runs/source.h"

#include <unistd.h>

static char *name_after_profile(const struct process *process)
{
    g_autofree char *stem = run_file_stem(process->file);
    return g_strconcat(stem, TRACE_SUFFIX, NULL);
}

static const char *recorded_path(const struct process *process, const struct trace_status *status)
{
    const char *path = profile_text(process->profile, status->path);
    return g_str_has_suffix(path, TRACE_SUFFIX) ? path : NULL;
}

char *trace_file_name(const struct process *process, const struct trace_status *status)
{
    const char *recorded = recorded_path(process, status);
    return recorded ? g_path_get_basename(recorded) : name_after_profile(process);
}

/* A run may have been moved, renamed or packed, and a keeper may have had to write beside IMAGE_FOLDER. */
char *trace_file_find(const struct run *run, const char *unpacked, const struct process *process,
                      const struct trace_status *status)
{
    const char *recorded = recorded_path(process, status);
    g_autofree char *profile_path = g_build_filename(run->folder, process->file->name, NULL);
    g_autofree char *beside = unpacked ? g_strdup(unpacked) : g_path_get_dirname(profile_path);
    g_autofree char *written = recorded ? g_path_get_dirname(recorded) : g_strdup(beside);
    g_autofree char *above = g_path_get_dirname(written);
    g_autofree char *name = trace_file_name(process, status), *renamed = name_after_profile(process);
    const char *const places[][3] = {
        {beside, renamed}, {beside, name}, {run->folder, name}, {run->folder, IMAGE_FOLDER, name},
        {written, name},   {above, name},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i][0], places[i][1], places[i][2], NULL);
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_build_filename(beside, name, NULL);
}

bool trace_chunk_is_plausible(const struct trace_chunk *chunk)
{
    return chunk->magic == TRACE_CHUNK_MAGIC && chunk->size <= TRACE_CHUNK_BYTES &&
           chunk->size >= trace_listed_depth(chunk->depth) * sizeof(uint32_t);
}

const char *trace_file_read_header(int file, struct trace_file_header *header, uint64_t *size)
{
    struct stat status;
    *header = (struct trace_file_header){0};
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return "is not a file";
    if (!(*size = (uint64_t)status.st_size))
        return "is empty";
    ssize_t length = pread(file, header, sizeof *header, 0);
    if (length < 0 || memcmp(header->magic, TRACE_MAGIC, MIN((size_t)length, sizeof header->magic)) != 0)
        return "is not a Tarry trace";
    if (header->version > TRACE_VERSION)
        return TRACE_TOO_NEW;
    if ((size_t)length < sizeof *header)
        return FAULT_CUT_SHORT;
    return header->version == 0 || header->header_size != sizeof *header ? "has a garbled header" : NULL;
}

const char *trace_file_read_chunk_head(int file, uint64_t size, uint64_t offset, struct trace_chunk *head)
{
    if (pread(file, head, sizeof *head, (off_t)offset) != (ssize_t)sizeof *head)
        return FAULT_CUT_SHORT;
    if (!trace_chunk_is_plausible(head))
        return "is garbled";
    return offset + sizeof *head + head->size > size ? FAULT_CUT_SHORT : NULL;
}

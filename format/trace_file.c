#include "format/trace_file.h"

#include "base/files.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#define LARGEST_RESERVE (UINT64_C(100) << 30)

/* UINT64_MAX if the file system does not say. */
static uint64_t free_bytes(int file)
{
    struct statvfs disk;
    return fstatvfs(file, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

static uint64_t end_of_chunks(int file)
{
    struct stat status;
    struct trace_file_header header;
    if (!read_all(file, 0, &header, sizeof header) || header.version != TRACE_VERSION ||
        fstat(file, &status) != 0)
        return 0;
    uint64_t end = sizeof header;
    for (struct trace_chunk chunk; read_all(file, (off_t)end, &chunk, sizeof chunk) &&
                                   chunk.magic == TRACE_CHUNK_MAGIC &&
                                   end + sizeof chunk + chunk.size <= (uint64_t)status.st_size;)
        end += sizeof chunk + chunk.size;
    return end;
}

/* Half of the room that it finds is the program's, and the profile's. */
int trace_file_begin(struct trace_file *trace, int file)
{
    uint64_t half = free_bytes(file) / 2;
    *trace = (struct trace_file){.written = end_of_chunks(file),
                                 .reserve = half < LARGEST_RESERVE ? half : LARGEST_RESERVE};
    struct trace_file_header header = {.version = TRACE_VERSION, .header_size = sizeof header};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    return trace->written ? 0 : trace_file_append(trace, file, &header, sizeof header);
}

/* Asking may cost a round trip to a server, and a thousand hosts may share the room. */
static bool has_room(struct trace_file *trace, int file, size_t size)
{
    if (trace->written + size < trace->next_room_check)
        return true;
    uint64_t room = free_bytes(file);
    if (room < trace->reserve + size)
        return false;
    trace->next_room_check = trace->written + (room - trace->reserve) / 1024;
    return true;
}

int trace_file_append(struct trace_file *trace, int file, const void *chunks, size_t size)
{
    int error = has_room(trace, file, size) ? write_all(file, (off_t)trace->written, chunks, size) : ENOSPC;
    trace->written += error ? 0 : size;
    return error;
}

#include "profiler/trace/file.h"

#include "base/draft.h"
#include "profiler/profiler.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_ROOM_LEFT = 64 << 20 };

static struct trace_file {
    struct trace_status *status; /* in the image */
    bool ended, is_apart;
    uint64_t next_room_check;
    char path[PATH_MAX];
} file;

bool trace_folder(char *result, size_t size)
{
    return rts_absolute_path(result, size,
                             *rts_settings.trace_dir ? rts_settings.trace_dir : profiler_folder());
}

static bool native_path(char *result, const char *folder, const char *suffix)
{
    return snprintf(result, PATH_MAX, "%s/" IMAGE_FOLDER "/%s%s", folder, profiler_file_stem(), suffix) <
           PATH_MAX;
}

void trace_file_fail(int error)
{
    if (file.ended)
        return;
    file.ended = true;
    if (file.status)
        file.status->error = error;
    static char folder[PATH_MAX];
    rts_warn("the trace in %s ends here, and the profile goes on: %s",
             trace_folder(folder, sizeof folder) ? folder : "TRACEDIR", strerror(error));
}

/* Stops short of the last free bytes, which the profile and the program's own files will need. */
static bool has_room(void)
{
    struct statvfs disk;
    if (file.status->written < file.next_room_check || statvfs(file.path, &disk) != 0 || !disk.f_blocks)
        return true;
    uint64_t eighth = (uint64_t)disk.f_blocks / 8 * disk.f_frsize;
    uint64_t reserve = eighth < MOST_ROOM_LEFT ? eighth : MOST_ROOM_LEFT;
    uint64_t room = (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
    if (room < reserve)
        return false;
    /* Asking may cost a round trip to a server, and a thousand ranks may share the room. */
    file.next_room_check = file.status->written + (room - reserve) / 1024;
    return true;
}

static bool append(const void *bytes, size_t size)
{
    if (file.ended)
        return false;
    int error = has_room() ? rts_write_at(file.path, (off_t)file.status->written, bytes, size) : ENOSPC;
    if (error)
        trace_file_fail(error);
    else
        file.status->written += size;
    return !error;
}

bool trace_file_append(const struct trace_chunk *chunk)
{
    return append(chunk, sizeof *chunk + chunk->size);
}

static bool is_folder_of_profiles(const char *folder)
{
    struct stat traces, profiles;
    return stat(folder, &traces) == 0 && stat(profiler_folder(), &profiles) == 0 &&
           traces.st_dev == profiles.st_dev && traces.st_ino == profiles.st_ino;
}

/* Commands find a run by its images, so a folder that holds only traces gets a link to each. */
static void link_image(const char *folder)
{
    static char image[PATH_MAX], alias[PATH_MAX];
    file.is_apart = !is_folder_of_profiles(folder) && native_path(image, profiler_folder(), IMAGE_SUFFIX) &&
                    native_path(alias, folder, IMAGE_SUFFIX) && symlink(image, alias) == 0;
}

bool trace_file_open(void)
{
    if (file.status || file.ended)
        return !file.ended;
    static char folder[PATH_MAX]; /* not on a signal handler's small stack */
    if (!trace_folder(folder, sizeof folder) || !native_path(file.path, folder, TRACE_SUFFIX)) {
        trace_file_fail(ENAMETOOLONG);
        return false;
    }
    struct trace_status status = {
        .record.kind = IMAGE_TRACE_STATUS,
        .version = TRACE_VERSION,
        .path = profiler_string_of(file.path),
        .ring_mib = rts_settings.trace_ring > 0 ? (uint32_t)rts_settings.trace_ring : 0,
    };
    file.status = profiler_append(&status, sizeof status, sizeof status);
    if (!file.status)
        trace_file_fail(ENOMEM);
    struct trace_file_header header = {TRACE_MAGIC, TRACE_VERSION, sizeof header, rts_clock_origin().ticks};
    if (!append(&header, sizeof header))
        return false;
    link_image(folder);
    return true;
}

void trace_file_finish(void)
{
    char folder[PATH_MAX], alias[PATH_MAX];
    if (!file.is_apart || file.ended || !trace_folder(folder, sizeof folder) ||
        !native_path(alias, folder, IMAGE_SUFFIX))
        return;
    size_t size;
    void *image = profiler_copy_image(&size);
    if (image)
        draft_write_file(alias, image, size); /* if that fails, the link still serves */
    free(image);
}

void trace_file_note_own_message(void)
{
    if (!__atomic_load_n(&file.status->has_own_messages, __ATOMIC_RELAXED))
        __atomic_store_n(&file.status->has_own_messages, 1, __ATOMIC_RELAXED);
}

void trace_file_forget(void)
{
    if (file.status || file.ended)
        memset(&file, 0, sizeof file);
}

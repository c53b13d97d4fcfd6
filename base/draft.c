#include "base/draft.h"

#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TRIES = 100 };

/* The name matches no reader's pattern. Hosts that share the folder may meet in it, hence the tries. */
int draft_open(struct draft *draft, const char *target, mode_t mode)
{
    draft->stream = NULL;
    draft->target = target;
    const char *slash = strrchr(target, '/');
    for (int try = 0; try < MOST_TRIES; try++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        if ((size_t)snprintf(draft->path, sizeof draft->path, "%.*s.draft-%d-%ld",
                             slash ? (int)(slash - target) + 1 : 0, target, getpid(),
                             now.tv_nsec + try) >= sizeof draft->path)
            return ENAMETOOLONG;
        draft->file = open(draft->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (draft->file >= 0)
            return 0;
        if (errno != EEXIST)
            break;
    }
    return errno;
}

int draft_open_stream(struct draft *draft, const char *target, mode_t mode)
{
    int error = draft_open(draft, target, mode);
    return error || (draft->stream = fdopen(draft->file, "w")) ? error : draft_finish(draft, errno);
}

int draft_begin(struct draft *draft, const char *target)
{
    int error = draft_open_stream(draft, target, 0666);
    if (error == ENOENT && (error = make_folders_for(target)) == 0)
        error = draft_open_stream(draft, target, 0666);
    return error;
}

int draft_finish(struct draft *draft, int error)
{
    if (!error && draft->stream && ferror(draft->stream))
        error = errno ? errno : EIO;
    if ((draft->stream ? fclose(draft->stream) : close(draft->file)) != 0 && !error)
        error = errno;
    if (!error && rename(draft->path, draft->target) != 0)
        error = errno;
    if (error)
        unlink(draft->path);
    return error;
}

int draft_write_file(const char *target, const void *bytes, size_t size)
{
    struct draft draft;
    int error = draft_begin(&draft, target);
    return error ? error : draft_finish(&draft, fwrite(bytes, 1, size, draft.stream) == size ? 0 : errno);
}

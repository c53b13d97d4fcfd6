#include "keeper/kept_file.h"

#include "base/files.h"
#include "format/data_folder.h"
#include "keeper/keeper.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { COPY_STEP = 1 << 20 };

int kept_file_open(struct kept_file *kept, const char *folder, const char *suffix)
{
    int error = data_path(kept->path, folder, keeper.plan.stem, suffix);
    if (error)
        return error;
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    if ((kept->file = open(kept->path, flags | O_CREAT | O_EXCL, 0666)) >= 0 || errno != EEXIST)
        return kept->file < 0 ? errno : 0;
    struct stat status = {0};
    int file = open(kept->path, flags | O_NONBLOCK);
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
        kept->file = file;
        if (status.st_nlink == 1)
            return 0;
    } else if (file >= 0) {
        close(file);
    }
    /* What a hard link shares, such as a backup, is continued in a copy. */
    struct draft draft;
    if ((error = kept_file_begin_anew(kept, &draft, folder, suffix)) == 0)
        error = kept_file_end_anew(
            kept, &draft, kept->file < 0 ? 0 : kept_file_copy(kept, draft.file, (uint64_t)status.st_size));
    if (error && kept->file >= 0) {
        close(kept->file);
        kept->file = -1;
    }
    return error;
}

bool kept_file_is_intact(const struct kept_file *kept, uint64_t size)
{
    struct stat own, named;
    return fstat(kept->file, &own) == 0 && lstat(kept->path, &named) == 0 && own.st_dev == named.st_dev &&
           own.st_ino == named.st_ino && (uint64_t)named.st_size == size;
}

int kept_file_begin_anew(struct kept_file *kept, struct draft *draft, const char *folder, const char *suffix)
{
    int error = data_path(kept->path, folder, keeper.plan.stem, suffix);
    return error ? error : draft_open(draft, kept->path, 0666);
}

int kept_file_end_anew(struct kept_file *kept, struct draft *draft, int error)
{
    int successor = fcntl(draft->file, F_DUPFD_CLOEXEC, 0);
    error = draft_finish(draft, error ? error : successor < 0 ? errno : 0);
    int spent = error ? successor : kept->file;
    kept->file = error ? kept->file : successor;
    if (spent >= 0)
        close(spent);
    return error;
}

int kept_file_publish(const struct kept_file *kept)
{
    int twin = fcntl(kept->file, F_DUPFD_CLOEXEC, 0);
    return twin < 0 || close(twin) == 0 ? 0 : errno;
}

int kept_file_copy(const struct kept_file *kept, int to, uint64_t size)
{
    char *bytes = malloc(COPY_STEP);
    int error = bytes ? 0 : ENOMEM;
    for (uint64_t offset = 0; offset < size && !error; offset += COPY_STEP) {
        size_t step = size - offset < COPY_STEP ? size - offset : COPY_STEP;
        error = read_all(kept->file, (off_t)offset, bytes, step) ? write_all(to, (off_t)offset, bytes, step)
                                                                 : ESTALE;
    }
    free(bytes);
    return error;
}

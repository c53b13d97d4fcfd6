/* slow_server DISK MOUNT GATE LOG MILLISECONDS: a file server, by FUSE, that passes calls on to DISK.
 * While anyone has an exclusive flock on GATE, calls wait, and are logged with their caller's name.
 * Each open, close and rename also takes MILLISECONDS. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _FILE_OFFSET_BITS 64
#define FUSE_USE_VERSION 31
#include "cases.h"

#include <dirent.h>
#include <errno.h>
#include <fuse3/fuse.h>
#include <sys/file.h>

static int disk, log_file;
static const char *gate_path;
static long delay_ms;

static void log_call(const char *call)
{
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/comm", fuse_get_context()->pid);
    int file = open(name, O_RDONLY);
    ssize_t size = file < 0 ? 0 : read(file, name, sizeof name);
    if (file >= 0)
        close(file);
    dprintf(log_file, "%s %.*s\n", call, (int)(size > 0 ? size - 1 : 0), name);
}

/* Returns the path within DISK. */
static const char *admit(const char *call, const char *path)
{
    int gate = open(gate_path, O_RDONLY);
    if (flock(gate, LOCK_SH | LOCK_NB) != 0)
        log_call(call);
    CHECK(flock(gate, LOCK_SH) == 0);
    close(gate);
    return path[1] ? path + 1 : ".";
}

#define ADMIT(path) admit(__func__, path)

static int answer(long result)
{
    return result < 0 ? -errno : (int)result;
}

static int on_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    (void)file;
    return answer(fstatat(disk, ADMIT(path), status, AT_SYMLINK_NOFOLLOW));
}

static int on_statfs(const char *path, struct statvfs *status)
{
    ADMIT(path);
    return answer(fstatvfs(disk, status));
}

static int on_mkdir(const char *path, mode_t mode)
{
    return answer(mkdirat(disk, ADMIT(path), mode));
}

static int on_unlink(const char *path)
{
    return answer(unlinkat(disk, ADMIT(path), 0));
}

static int on_rename(const char *from, const char *to, unsigned flags)
{
    sleep_ms(delay_ms);
    return answer(renameat2(disk, ADMIT(from), disk, to + 1, flags));
}

static int on_create(const char *path, mode_t mode, struct fuse_file_info *file)
{
    sleep_ms(delay_ms);
    int opened = openat(disk, ADMIT(path), file->flags, mode);
    file->fh = opened;
    return opened < 0 ? -errno : 0;
}

static int on_open(const char *path, struct fuse_file_info *file)
{
    return on_create(path, 0, file);
}

static int on_read(const char *path, char *bytes, size_t size, off_t offset, struct fuse_file_info *file)
{
    ADMIT(path);
    return answer(pread(file->fh, bytes, size, offset));
}

static int on_write(const char *path, const char *bytes, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
    ADMIT(path);
    return answer(pwrite(file->fh, bytes, size, offset));
}

static int on_truncate(const char *path, off_t size, struct fuse_file_info *file)
{
    ADMIT(path);
    return file ? answer(ftruncate(file->fh, size)) : -ENOSYS;
}

static int on_close(const char *path, struct fuse_file_info *file)
{
    (void)file;
    sleep_ms(delay_ms);
    ADMIT(path);
    return 0;
}

/* Nobody waits for this one. */
static int on_release(const char *path, struct fuse_file_info *file)
{
    (void)path;
    return answer(close(file->fh));
}

static int on_readdir(const char *path, void *list, fuse_fill_dir_t add, off_t offset,
                      struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    (void)offset, (void)file, (void)flags;
    DIR *folder = fdopendir(openat(disk, ADMIT(path), O_RDONLY));
    if (!folder)
        return -errno;
    for (struct dirent *entry; (entry = readdir(folder));)
        add(list, entry->d_name, NULL, 0, 0);
    return answer(closedir(folder));
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    (void)connection;
    config->entry_timeout = config->attr_timeout = 0; /* so that the kernel answers nothing by itself */
    config->use_ino = 1;
    dprintf(STDOUT_FILENO, "mounted\n");
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {.getattr = on_getattr,
                                                      .statfs = on_statfs,
                                                      .mkdir = on_mkdir,
                                                      .unlink = on_unlink,
                                                      .rename = on_rename,
                                                      .create = on_create,
                                                      .open = on_open,
                                                      .read = on_read,
                                                      .write = on_write,
                                                      .truncate = on_truncate,
                                                      .flush = on_close,
                                                      .release = on_release,
                                                      .readdir = on_readdir,
                                                      .init = on_init};
    CHECK(argc == 6);
    CHECK((disk = open(argv[1], O_RDONLY)) >= 0 && (log_file = open(argv[4], O_WRONLY | O_APPEND)) >= 0);
    gate_path = argv[3];
    delay_ms = strtol(argv[5], NULL, 10);
    return fuse_main(4, ((char *[]){argv[0], "-f", "-oauto_unmount", argv[2], NULL}), &operations, NULL);
}

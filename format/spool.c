#include "format/spool.h"

#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

int spool_open(const char *path)
{
    struct stat status;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077)))
        return folder;
    close(folder);
    errno = EACCES;
    return -1;
}

bool spool_lock(int folder)
{
    struct stat status;
    while (flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
    return fstat(folder, &status) == 0 && status.st_nlink > 0;
}

/* A child that was forked meanwhile would keep the lock past the close. */
void spool_unlock(int folder)
{
    flock(folder, LOCK_UN);
}

static int open_socket(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof address->sun_path, "%s/" SPOOL_SOCKET, path);
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int spool_listen(const char *path)
{
    struct sockaddr_un address;
    int listener = open_socket(path, &address);
    if (listener < 0)
        return -1;
    unlink(address.sun_path);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

int spool_announce(const char *path, spool_image_id id)
{
    struct sockaddr_un address;
    int line = open_socket(path, &address);
    if (line < 0)
        return errno;
    bool is_sent = connect(line, (struct sockaddr *)&address, sizeof address) == 0 &&
                   send(line, &id, sizeof id, MSG_NOSIGNAL) == sizeof id;
    int error = is_sent ? 0 : errno;
    close(line);
    return error;
}

void spool_image_name(char name[SPOOL_NAME_SIZE], spool_image_id id)
{
    snprintf(name, SPOOL_NAME_SIZE, "%016llx" SPOOL_IMAGE_SUFFIX, (unsigned long long)id);
}

static void count_image(const char *name, void *count)
{
    *(unsigned *)count += strstr(name, SPOOL_IMAGE_SUFFIX) != NULL;
}

void spool_remove_if_empty(const char *path, int folder)
{
    unsigned images = 0;
    unlinkat(folder, SPOOL_SOCKET, 0);
    folder_each_name(folder, count_image, &images);
    if (!images && unlinkat(folder, SPOOL_HUB, 0) == 0)
        rmdir(path);
}

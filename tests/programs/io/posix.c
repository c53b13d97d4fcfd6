/* Moves known numbers of bytes through each kind of call. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static char data[4096];

static void descriptors(size_t size)
{
    struct iovec parts[] = {{data, 10}, {data, 20}};
    int fd = open("plain", O_RDWR | O_CREAT, 0640);
    struct stat status;
    assert(fstat(fd, &status) == 0 && (status.st_mode & 0700) == 0600);
    errno = EDOM;
    assert(write(fd, data, 1000) == 1000 && errno == EDOM);
    assert(pwrite(fd, data, 200, 1000) == 200 && writev(fd, parts, 2) == 30);
    assert(pwritev(fd, parts, 2, 0) == 30 && pwritev2(fd, parts, 1, 0, 0) == 10);
    assert(fsync(fd) == 0 && ftruncate(fd, 1200) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    assert(read(fd, data, size) == 1200);
    assert(read(fd, data, size) == 0);
    assert(pread(fd, data, size, 1100) == 100 && preadv(fd, parts, 2, 0) == 30);

    int copy = creat("copy", 0600);
    off_t at = 0;
    assert(sendfile(copy, fd, &at, 500) == 500);
    assert(dup2(copy, fd) == fd && write(fd, data, 7) == 7);
    assert(read(fd, data, size) == -1 && errno == EBADF);
    close(copy);
    close(fd);
    assert(open("missing", O_RDONLY) == -1 && errno == ENOENT);
}

/* The pipe gets the numbers that a file and a folder have just had. */
static void others(void)
{
    int ends[2];
    closedir(fdopendir(open(".", O_RDONLY)));
    assert(pipe(ends) == 0 && write(ends[1], data, 99) == 99 && read(ends[0], data, 99) == 99);
    int status = open("/proc/self/status", O_RDONLY);
    assert(read(status, data, 99) == 99);
    closefrom(ends[0]);
}

static void streams(void)
{
    FILE *file = fopen("stream", "w+");
    for (int i = 0; i < 1000; i++) {
        fprintf(file, "%4d", i);
        putc_unlocked(' ', file);
        fwrite("abcd\n", 1, 5, file);
    }
    fclose(file);
    file = fopen("stream", "r");
    int lines = 0;
    for (char word[8]; fscanf(file, "%*s %7s", word) == 1;)
        lines++;
    assert(lines == 1000);
    fclose(file);

    file = fopen("wide", "w");
    fputws(L"twelve bytes", file);
    fclose(file);
    assert(freopen("never closed", "w", stdout));
    printf("%33s", "");
}

int main(int argc, char **argv)
{
    (void)argv;
    descriptors(sizeof data - (size_t)argc);
    others();
    streams();
    return 0;
}

/* Each call beside the same system call made directly, which Tarry does not see. */
#include "measure.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

static char data[65536];
static int file, counter;
static FILE *stream;

#define LOOP(name, work)                 \
    static void name(long count)         \
    {                                    \
        for (long i = 0; i < count; i++) \
            if ((work) < 0)              \
                abort();                 \
    }
LOOP(small, pread(file, data, 8, 0))
LOOP(bare_small, syscall(SYS_pread64, file, data, 8, 0))
LOOP(large, pwrite(file, data, sizeof data, 0))
LOOP(bare_large, syscall(SYS_pwrite64, file, data, sizeof data, 0))
LOOP(other, write(counter, data, 8))
LOOP(bare_other, syscall(SYS_write, counter, data, 8))
LOOP(opens, close(open("data", O_RDONLY)))
LOOP(bare_opens, syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, "data", O_RDONLY)))
LOOP(characters, fputc('x', stream))

int main(void)
{
    file = open("data", O_RDWR | O_CREAT, 0600);
    counter = eventfd(0, 0);
    stream = fopen("/dev/null", "w");
    measure_beside("write 64 KiB", large, bare_large, bare_large, 100);
    measure("read 8 bytes", small, bare_small, 1000);
    measure("write to what is no file", other, bare_other, 1000);
    measure_beside("open and close", opens, bare_opens, bare_opens, 200);
    measure("fputc", characters, NULL, 20000);
    return 0;
}

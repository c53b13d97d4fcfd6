/* Gives up three times on an open that blocks, by a jump from a signal handler, and then writes a file. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static sigjmp_buf timed_out;

static void give_up(int signal_number)
{
    siglongjmp(timed_out, signal_number);
}

int main(void)
{
    signal(SIGALRM, give_up);
    mkfifo("fifo", 0600);
    for (volatile int attempt = 0; attempt < 3; attempt++) {
        if (!sigsetjmp(timed_out, 1)) {
            ualarm(10000, 0);
            open("fifo", O_RDONLY);
        }
    }
    return write(creat("data", 0600), "x", 1) != 1;
}

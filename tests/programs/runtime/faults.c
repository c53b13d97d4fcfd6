/* Touches a known number of fresh pages in the main thread, another thread and a forked child. */
#include "runtime/cases.h"

#include <sys/mman.h>
#include <sys/wait.h>

static void *touch(void *count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = page * (count ? *(size_t *)count : 300);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    TARRY_SCOPE("touch");
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    return NULL;
}

CASE(everywhere)
{
    touch(&(size_t){1000});
    run_thread(touch);
    if (fork() == 0) {
        touch(&(size_t){70});
        return;
    }
    wait(NULL);
    touch(&(size_t){1000});
}

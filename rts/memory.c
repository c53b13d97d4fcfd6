/* The runtime's private memory. It stays clear of malloc, which a signal handler may have
 * interrupted and which the program may have replaced with an instrumented one. */
#include "rts/rts.h"
#include "rts/syscall.h"

#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 16, LARGE = 4096, SLAB = 256 << 10 };

struct spare {
    struct spare *next;
};

static struct spare *spares[LARGE / GRAIN + 1];
static char *slab, *slab_end;

static void *map(size_t size)
{
    return rts_mapped(
        rts_syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static size_t grains_in(size_t size)
{
    return size ? (size + GRAIN - 1) / GRAIN : 1;
}

void *rts_allocate(size_t size)
{
    if (size >= LARGE)
        return map(size);
    RTS_LOCKED;
    size_t grains = grains_in(size);
    size = grains * GRAIN;
    struct spare *spare = spares[grains];
    if (spare) {
        spares[grains] = spare->next;
        return memset(spare, 0, size);
    }
    if ((size_t)(slab_end - slab) < size) {
        char *fresh = map(SLAB);
        if (!fresh)
            return NULL;
        slab = fresh;
        slab_end = fresh + SLAB;
    }
    slab += size;
    return slab - size;
}

void rts_free(void *memory, size_t size)
{
    if (!memory)
        return;
    if (size >= LARGE) {
        rts_syscall(SYS_munmap, memory, size);
        return;
    }
    RTS_LOCKED;
    struct spare *spare = memory;
    spare->next = spares[grains_in(size)];
    spares[grains_in(size)] = spare;
}

void rts_memory_forget_spares(void)
{
    memset(spares, 0, sizeof spares);
    slab = slab_end = NULL;
}

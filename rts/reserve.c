#include "rts/reserve.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 20, MEMORY_SIZE = 8 << 20 };

static char *memory;

static struct {
    char *stack;
    bool is_taken, has_left; /* the first guards the rest */
    ucontext_t caller, callee;
    void (*work)(void *argument);
    void *argument;
} spare;

void rts_reserve_take(void)
{
    char *all = mmap(NULL, STACK_SIZE + MEMORY_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (all != MAP_FAILED) {
        spare.stack = all;
        memory = all + STACK_SIZE;
    }
}

void rts_reserve_release(void)
{
    rts_free(__atomic_exchange_n(&memory, NULL, __ATOMIC_RELAXED), MEMORY_SIZE);
}

static bool stack_may_be_small(void)
{
    stack_t alternate;
    return gettid() != getpid() ||
           (syscall(SYS_sigaltstack, NULL, &alternate) == 0 && alternate.ss_flags & SS_ONSTACK);
}

static void do_work(void)
{
    spare.work(spare.argument);
}

/* A signal would begin at the top of an alternate stack that the kernel now takes to be free.
 * swapcontext would do, but AddressSanitizer prints a warning about it. */
static void switch_stacks(void)
{
    getcontext(&spare.callee);
    spare.callee.uc_stack = (stack_t){.ss_sp = spare.stack, .ss_size = STACK_SIZE};
    spare.callee.uc_link = &spare.caller;
    sigfillset(&spare.callee.uc_sigmask);
    makecontext(&spare.callee, do_work, 0);
    spare.has_left = false;
    getcontext(&spare.caller);
    if (!spare.has_left) {
        spare.has_left = true;
        setcontext(&spare.callee);
    }
}

void rts_with_ample_stack(void (*work)(void *argument), void *argument)
{
    RTS_KEEP_ERRNO;
    if (!spare.stack || !stack_may_be_small() ||
        __atomic_exchange_n(&spare.is_taken, true, __ATOMIC_ACQUIRE)) {
        work(argument);
        return;
    }
    spare.work = work;
    spare.argument = argument;
    switch_stacks();
    __atomic_store_n(&spare.is_taken, false, __ATOMIC_RELEASE);
}

#include "unwind/oracle.h"

#include "adapters/sampling/own_stack.h"

#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEEPEST = 300 };

static unsigned long comparisons;
static __thread bool is_stepping;

/* What the unwinder's surroundings need of the runtime. */
void *rts_allocate(size_t size) __asm__("tarry_private_rts_allocate");
void *rts_allocate(size_t size)
{
    return calloc(1, size);
}

static uint32_t ignore_code(uintptr_t address)
{
    (void)address;
    return 0;
}

__attribute__((constructor)) static void prepare(void)
{
    own_stack_prepare(ignore_code);
    backtrace(&(void *){0}, 1);
}

__attribute__((destructor)) static void report(void)
{
    printf("%lu\n", comparisons);
}

static void check(bool holds, const char *what, void *const *expected, size_t count, const uintptr_t *found,
                  struct unwind_result walk)
{
    if (holds)
        return;
    fprintf(stderr, "%s; the walk's end is %d. Expected:\n", what, walk.end);
    backtrace_symbols_fd(expected, (int)count, STDERR_FILENO);
    fprintf(stderr, "Found:\n");
    backtrace_symbols_fd((void *const *)found, (int)walk.count, STDERR_FILENO);
    _exit(1);
}

/* Tarry adds one to the address of an instruction that a signal interrupted. */
static bool begins_alike(void *const *expected, size_t count, const uintptr_t *found, size_t found_count)
{
    for (size_t i = 0; i < count && i < found_count; i++)
        if (found[i] - (uintptr_t)expected[i] > 1)
            return false;
    return true;
}

/* libgcc stops at code that has no tables, so there it expects no caller. */
static void compare(const struct unwind_frame *frame, void *const *expected, size_t count)
{
    uintptr_t found[DEEPEST];
    struct unwind_result walk;
    if (!is_stepping)
        own_stack_forget_code();
    for (int cached = 0; cached < 2; cached++) {
        walk = own_stack_walk(frame, found, DEEPEST);
        check(!count || (walk.count == count && walk.end == UNWIND_WHOLE &&
                         begins_alike(expected, count, found, count)),
              cached ? "with the cache" : "at first", expected, count, found, walk);
    }
    walk = own_stack_walk(frame, found, 1);
    check(count < 2 || (walk.count == 1 && walk.end == UNWIND_TOO_DEEP), "with room for one", expected, count,
          found, walk);
    struct unwind_frame bare = unwind_frame_at(frame->address, frame->registers[UNWIND_SP]);
    bare.is_at_call = frame->is_at_call;
    walk = own_stack_walk(&bare, found, DEEPEST);
    check(!count || (begins_alike(expected, count, found, walk.count) &&
                     (walk.end == UNWIND_WHOLE) == (walk.count == count)),
          "from two registers", expected, count, found, walk);
    __atomic_add_fetch(&comparisons, count > 0, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void compare_here(void)
{
    if (is_stepping)
        return;
    void *expected[DEEPEST];
    ucontext_t context;
    getcontext(&context);
    struct unwind_frame frame = unwind_frame_of(&context);
#ifdef __aarch64__
    frame.address = unwind_plain_address(frame.registers[UNWIND_RETURN]); /* getcontext stores no more */
#endif
    frame.is_at_call = true;
    compare(&frame, expected + 1, (size_t)backtrace(expected, DEEPEST) - 1);
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };

static void on_step(int signal_number, siginfo_t *info, void *argument)
{
    (void)signal_number, (void)info;
    ucontext_t *context = argument;
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    if (!is_stepping)
        return;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    void *expected[DEEPEST];
    struct unwind_frame frame = unwind_frame_of(context);
    /* The first three are this handler, its way back and the interrupted function. */
    compare(&frame, expected + 3, (size_t)backtrace(expected, DEEPEST) - 3);
}
#endif

void compare_throughout(void (*function)(void))
{
#ifdef __x86_64__
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    is_stepping = true;
    raise(SIGTRAP);
    function();
    is_stepping = false;
#endif
    function();
}

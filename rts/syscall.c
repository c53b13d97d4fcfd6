#include "rts/syscall.h"

#include "rts/rts.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <string.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE 0
#endif

/* A filter belongs to a thread, and may fail to install. Taking each for the whole process's only
 * makes Tarry more careful. */
struct filter {
    const struct filter *older;
    size_t length;
    struct sock_filter steps[];
};

static const struct filter forbids_all, *filters;

static bool holds(uint16_t code, uint32_t value, uint32_t operand)
{
    switch (BPF_OP(code)) {
    case BPF_JEQ:
        return value == operand;
    case BPF_JGT:
        return value > operand;
    case BPF_JGE:
        return value >= operand;
    default:
        return value & operand;
    }
}

/* Knows the steps that libseccomp and people write. Any other counts as a refusal. */
static bool lets_through(const struct filter *filter, const struct seccomp_data *call)
{
    uint32_t value = 0;
    for (size_t at = 0; at < filter->length; at++) {
        const struct sock_filter *step = &filter->steps[at];
        if (step->code == (BPF_LD | BPF_W | BPF_ABS) && step->k <= sizeof *call - sizeof value)
            memcpy(&value, (const char *)call + step->k, sizeof value);
        else if (step->code == (BPF_ALU | BPF_AND | BPF_K))
            value &= step->k;
        else if (step->code == (BPF_JMP | BPF_JA))
            at += step->k;
        else if (BPF_CLASS(step->code) == BPF_JMP && BPF_SRC(step->code) == BPF_K)
            at += holds(step->code, value, step->k) ? step->jt : step->jf;
        else
            return step->code == (BPF_RET | BPF_K) &&
                   (step->k & SECCOMP_RET_ACTION_FULL) >= SECCOMP_RET_LOG &&
                   (step->k & SECCOMP_RET_ACTION_FULL) <= SECCOMP_RET_ALLOW;
    }
    return false;
}

bool rts_syscall_is_permitted(long number, const long arguments[6])
{
    struct seccomp_data call = {.nr = (int)number, .arch = OWN_ARCHITECTURE};
    for (size_t i = 0; i < COUNT_OF(call.args); i++)
        call.args[i] = (unsigned long)arguments[i];
    const struct filter *filter = __atomic_load_n(&filters, __ATOMIC_ACQUIRE);
    while (filter && lets_through(filter, &call))
        filter = filter->older;
    return !filter;
}

bool rts_is_confined(void)
{
    return __atomic_load_n(&filters, __ATOMIC_RELAXED);
}

long rts_permitted_syscall(long number, const long arguments[6])
{
    return !rts_is_confined() || rts_syscall_is_permitted(number, arguments)
               ? rts_enter_kernel(number, arguments)
               : -EPERM;
}

void rts_filter_add(const struct sock_fprog *program)
{
    size_t size = program ? program->len * sizeof *program->filter : 0;
    struct filter *filter = program ? rts_allocate(sizeof *filter + size) : NULL;
    if (!filter) {
        __atomic_store_n(&filters, &forbids_all, __ATOMIC_RELEASE);
        return;
    }
    filter->length = program->len;
    memcpy(filter->steps, program->filter, size);
    filter->older = __atomic_load_n(&filters, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&filters, &filter->older, filter, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
}

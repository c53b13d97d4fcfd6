/* System calls that a program's seccomp filter cannot turn against it.
 *
 * Once the program has installed a filter, the runtime opens no file and starts no process, and makes
 * other calls only through rts_syscall, which tries each on the filter first. */
#ifndef TARRY_RTS_SYSCALL_H
#define TARRY_RTS_SYSCALL_H

#include "base/macros.h"

#include <errno.h>
#include <linux/filter.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

/* Returns the result or minus an errno, and leaves errno itself alone. No cancellation point. */
#define rts_syscall(...) RTS_SYSCALL_WITH_(rts_permitted_syscall, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
/* The same without the trial: for the program's own calls. */
#define rts_bare_syscall(...) RTS_SYSCALL_WITH_(rts_enter_kernel, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define RTS_SYSCALL_WITH_(function, number, a, b, c, d, e, f, ...) \
    function(number, (const long[6]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})

static inline long rts_enter_kernel(long number, const long arguments[6])
{
    /* Read first: a sanitizer's check of a load is a call, which would overwrite the registers below. */
    long first = arguments[0], second = arguments[1], third = arguments[2], fourth = arguments[3],
         fifth = arguments[4], sixth = arguments[5];
#if defined(__x86_64__)
#define RTS_HAS_BARE_SYSCALL
    register long d __asm__("r10") = fourth, e __asm__("r8") = fifth, f __asm__("r9") = sixth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(d), "r"(e), "r"(f)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
#define RTS_HAS_BARE_SYSCALL
    register long call __asm__("x8") = number, a __asm__("x0") = first, b __asm__("x1") = second,
                       c __asm__("x2") = third, d __asm__("x3") = fourth, e __asm__("x4") = fifth,
                       f __asm__("x5") = sixth;
    __asm__ volatile("svc 0" : "+r"(a) : "r"(call), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f) : "memory");
    return a;
#else
    int before = errno;
    long result = syscall(number, first, second, third, fourth, fifth, sixth);
    result = result == -1 ? -errno : result;
    errno = before;
    return result;
#endif
}

long rts_permitted_syscall(long number, const long arguments[6]);
/* The result of mmap or mremap; NULL for an error. */
static inline void *rts_mapped(long result)
{
    return (unsigned long)result > -4096UL ? NULL : (void *)result;
}

bool rts_is_confined(void) TARRY_PRIVATE(rts_is_confined);
/* Whether every filter lets the call through. */
bool rts_syscall_is_permitted(long number, const long arguments[6]);

/* Call it before the program installs a filter. NULL stands for one that forbids everything. */
void rts_filter_add(const struct sock_fprog *filter);

#endif

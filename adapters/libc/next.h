#ifndef TARRY_ADAPTERS_LIBC_NEXT_H
#define TARRY_ADAPTERS_LIBC_NEXT_H

#include "rts/dlerror.h"

#include <dlfcn.h>
#include <errno.h>

#define INTERPOSED __attribute__((visibility("default")))

/* From the kernel's way of failing to libc's. */
static inline long as_libc_result(long result)
{
    if ((unsigned long)result <= -4096UL)
        return result;
    errno = (int)-result;
    return -1;
}

/* Where Tarry is only another library's dependency it comes after libc, and nothing follows it. */
static inline void *find_next(const char *name)
{
    RTS_KEEP_DLERROR;
    void *next = dlsym(RTLD_NEXT, name);
    return next ? next : dlsym(RTLD_DEFAULT, name);
}

/* The definition of `function` that Tarry's own hides. The first use is not safe in a signal handler. */
#define NEXT(function)                                                                 \
    ({                                                                                 \
        static void *next_;                                                            \
        void *found_ = __atomic_load_n(&next_, __ATOMIC_RELAXED);                      \
        if (!found_)                                                                   \
            __atomic_store_n(&next_, found_ = find_next(#function), __ATOMIC_RELAXED); \
        (__typeof__(&(function)))found_;                                               \
    })

#endif

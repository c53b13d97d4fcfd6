#include "rts/dlerror.h"

#include "rts/rts.h"

#include <dlfcn.h>
#include <errno.h>

/* All that glibc knows of a thread's error hangs on this pointer. No public call can put an error back, or
 * spare its text. The reference is weak, so that a glibc without it still runs the program. */
extern RTS_THREAD_LOCAL void *__libc_dlerror_result __attribute__((weak));

/* NULL if there is none: a missing thread-local symbol gets the offset 0. */
UNSANITIZED static void **error_slot(void)
{
    void **volatile slot = &__libc_dlerror_result;
    return slot == __builtin_thread_pointer() ? NULL : slot;
}

UNSANITIZED void *rts_take_dlerror(void)
{
    void **slot = error_slot(), *saved = slot ? *slot : NULL;
    if (slot)
        *slot = NULL;
    return saved;
}

UNSANITIZED void rts_restore_dlerror(void *const *saved)
{
    int saved_errno = errno;
    while (dlerror()) /* the call after the one that reports Tarry's own error frees it */
        continue;
    errno = saved_errno;
    void **slot = error_slot();
    if (slot)
        *slot = *saved;
}

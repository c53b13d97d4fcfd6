/* How Fortran calls C: arguments by reference, then one hidden length for each string. */
#ifndef TARRY_ADAPTERS_FORTRAN_FORTRAN_H
#define TARRY_ADAPTERS_FORTRAN_FORTRAN_H

#include "adapters/tau/joined.h"

#include <tarry.h>

/* Some compilers pass an int and others a size_t; the low half is right for both. */
typedef int fortran_length;

/* Weak, so that a program's own routine of the same name wins in a static link too. */
#define FORTRAN_ALIAS(alias_name, body) \
    TARRY_EXPORT extern __typeof__(body) alias_name __attribute__((weak, alias(#body)))

/* Begins the definition of a subroutine, under every spelling that compilers give its name. */
#define SUBROUTINE(lower, upper, parameters) \
    static void lower##_body parameters;     \
    SPELLINGS(lower, upper, lower##_body);   \
    static void lower##_body parameters
#define SPELLINGS(lower, upper, body) \
    FORTRAN_ALIAS(lower, body);       \
    FORTRAN_ALIAS(lower##_, body);    \
    FORTRAN_ALIAS(lower##__, body);   \
    FORTRAN_ALIAS(upper, body)

/* A name as a C string, to the end of the block: without outer blanks, cut at its first control
 * character, and without the "&" and the blanks that a continued line leaves in it. */
#define FORTRAN_NAME(name, text, length) \
    JOINED(name##_room);                 \
    const char *name = fortran_name(&name##_room, text, length)
const char *fortran_name(struct joined *room, const char *text, fortran_length length);
/* The same for a value, which loses only its outer blanks. */
char *fortran_text(struct joined *room, const char *text, fortran_length length);

/* tarry_start and tarry_stop for such a name. */
void fortran_start(const char *text, fortran_length length);
void fortran_stop(const char *text, fortran_length length);

/* A handle is `integer :: h(2)`, which starts as zeroes and may be aligned for only one of them. So
 * a thread may see half of another's store, and each half has a bit that says that it is filled. */
typedef uint64_t __attribute__((aligned(4), may_alias)) fortran_handle;
#define HANDLE_FILLED (UINT64_C(1) << 63 | 1)

static inline void *handle_load(const volatile fortran_handle *handle)
{
    uint64_t word = *handle;
    return likely((word & HANDLE_FILLED) == HANDLE_FILLED) ? (void *)(uintptr_t)(word ^ HANDLE_FILLED) : NULL;
}

static inline void handle_store(volatile fortran_handle *handle, const void *object)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *handle = (uintptr_t)object | HANDLE_FILLED;
}

static inline void handle_start(const fortran_handle *handle)
{
    tarry_timer *timer = handle_load(handle);
    if (likely(timer))
        tarry_timer_start(timer);
}

static inline void handle_stop(const fortran_handle *handle)
{
    tarry_timer *timer = handle_load(handle);
    if (likely(timer))
        tarry_timer_stop(timer);
}

#endif

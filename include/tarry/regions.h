/* Regions: timers that know where they stand in the source, what kind they are, who owns them and
 * which back end does their work. Part of tarry.h. */
#ifndef TARRY_REGIONS_H
#define TARRY_REGIONS_H

#include "../tarry.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A region's flags: one kind (by default a block), and any of the three after them. */
#define TARRY_KIND_FUNCTION 0x01U
#define TARRY_KIND_BLOCK 0x02U
#define TARRY_KIND_WRAPPER 0x04U /* a function that only hands its work to a back end */
#define TARRY_KIND_CALL 0x08U
#define TARRY_KIND_MARKER 0x10U
#define TARRY_IN_LIBRARY 0x20U  /* owned by a library, not by the application */
#define TARRY_SKIP_NESTED 0x40U /* regions inside it are only counted */
#define TARRY_FORCE 0x80U       /* is recorded in spite of any limit or TARRY_SKIP_NESTED */

/* A place where a region stands. It lives as long as the process. */
typedef struct tarry_site tarry_site;

/* Makes a site and stores it in *slot, unless another thread got there first; returns *slot.
 * `backend` and `file` may be NULL. Never NULL. */
TARRY_API tarry_site *tarry_site_create(tarry_site **slot, const char *name, unsigned flags,
                                        const char *backend, const char *file, int line);

/* An open region of the calling thread. */
typedef unsigned tarry_region;

TARRY_API tarry_region tarry_region_begin(const tarry_site *site);
/* Also ends the regions inside it that are still open, as after a longjmp. */
TARRY_API void tarry_region_end(tarry_region region);
/* Ends the innermost region, if it is a block, and begins this one in its place. */
TARRY_API void tarry_region_next(const tarry_site *site);
/* Counts an event that has no duration. */
TARRY_API void tarry_region_mark(const tarry_site *site);

/* Ends the innermost region of TARRY_KIND_CALL, and counts a failure on its call path if `failed`. */
TARRY_API void tarry_call_end(int failed);
/* If the region is still open, counts an exception on its call path and ends it. */
TARRY_API void tarry_call_abandon(tarry_region region);

/* Arguments of the innermost open region or timer, for the trace. */
TARRY_API void tarry_argument_int(const char *name, int value);
TARRY_API void tarry_argument_int64(const char *name, int64_t value);
TARRY_API void tarry_argument_double(const char *name, double value);
TARRY_API void tarry_argument_string(const char *name, const char *value);

/* Replaces TARRY_LIBRARY_DEPTH and TARRY_MAX_CHILDREN for all threads; 0 is no limit. */
TARRY_API void tarry_region_limits(unsigned library_depth, unsigned children);

/* Under TARRY_DEVICE_SYNC, each region of this back end calls `wait` just before it ends, on its
 * own thread. NULL takes the function back. */
TARRY_API void tarry_backend_set_wait(const char *backend, void (*wait)(void *data), void *data);

/* Spans may overlap, and may end on another thread. Each appears under the call path that began it. */
typedef struct tarry_span {
    const tarry_site *site; /* private, like the rest */
    tarry_parent parent;
    uint64_t start;
} tarry_span;

/* A site for spans, as tarry_site_create. */
TARRY_API tarry_site *tarry_span_site_create(tarry_site **slot, const char *name, unsigned flags,
                                             const char *backend, const char *file, int line);
TARRY_API void tarry_span_begin(tarry_span *span, const tarry_site *site);
/* A span may be copied or moved before it ends. Ending it again, or a zeroed one, does nothing. */
TARRY_API void tarry_span_end(tarry_span *span);

/* The call tree, while the program runs. These copy the profile: not for signal handlers. */

struct tarry_tree_node {
    const char *name, *file, *backend; /* never NULL; valid during the visit */
    int line;
    unsigned flags;    /* a region's kind and TARRY_IN_LIBRARY; 0 for other timers */
    int thread, depth; /* a thread's root has depth 0 */
    int borrowed;      /* a step on another thread's path, which this thread adopted; it has no calls */
    int folded;        /* calls that the tree has no path for; given at depth 1, after the others */
    uint64_t calls, failed, thrown, skipped;
    double inclusive, exclusive; /* microseconds; running calls count up to now */
};

enum tarry_walk { TARRY_WALK_ON, TARRY_WALK_PRUNE, TARRY_WALK_STOP };

/* Visits each thread's tree, depth first, children in the order of their first calls.
 * TARRY_WALK_PRUNE leaves out the node's children. All three return 0 if memory ran out. */
TARRY_API int tarry_tree_walk(enum tarry_walk (*visit)(const struct tarry_tree_node *node, void *data),
                              void *data);
TARRY_API int tarry_tree_print(FILE *file);
/* The calling thread's open timers, innermost first. */
TARRY_API int tarry_stack_print(FILE *file);

/* What the macros are made of. */

TARRY_INLINE void tarry_region_leave(const tarry_region *region)
{
    tarry_region_end(*region);
}

TARRY_INLINE void tarry_call_leave(const tarry_region *region)
{
    if (*region)
        tarry_call_abandon(*region);
}

#ifdef __cplusplus
}
#endif

/* A library defines TARRY_LIBRARY_CODE before it includes tarry.h, and so owns all its regions. */
#ifdef TARRY_LIBRARY_CODE
#define TARRY_OWNER_ TARRY_IN_LIBRARY
#else
#define TARRY_OWNER_ 0U
#endif

#ifdef __cplusplus
#define TARRY_FUNCTION_NAME_ __PRETTY_FUNCTION__
#else
#define TARRY_FUNCTION_NAME_ __func__
#endif

/* These time the rest of the enclosing block. The first call names the region. */
#define TARRY_FUNCTION() TARRY_REGION(TARRY_FUNCTION_NAME_, TARRY_KIND_FUNCTION, NULL)
#define TARRY_WRAPPER(backend) TARRY_REGION(TARRY_FUNCTION_NAME_, TARRY_KIND_WRAPPER, backend)
#define TARRY_BLOCK(name) TARRY_REGION(name, TARRY_KIND_BLOCK, NULL)
/* Ends the open block and begins its sibling, which ends where the first would have. */
#define TARRY_NEXT(name) TARRY_NEXT_AS(name, 0U, NULL)

/* Time one call, named by its text, and have its value. `failed` is a condition on TARRY_RESULT. */
#define TARRY_CALL(call, failed) TARRY_CALL_AS(#call, 0U, NULL, call, failed)
#define TARRY_CALL_VOID(call) TARRY_CALL_VOID_AS(#call, 0U, NULL, call)
#define TARRY_RESULT (*tarry_result_)

#ifdef TARRY_DISABLE

#define TARRY_REGION(name, flags, backend) ((void)0)
#define TARRY_NEXT_AS(name, flags, backend) ((void)0)
#define TARRY_MARKER(name) ((void)0)
#define TARRY_ARGUMENT(type, name, value) ((void)sizeof(value))
#define TARRY_SPAN_BEGIN(span, name) ((void)(span))
#define TARRY_SPAN_END(span) ((void)(span))
#define TARRY_CALL_AS(name, flags, backend, call, failed) (call)
#define TARRY_CALL_VOID_AS(name, flags, backend, call) ((void)(call))

#else

#define TARRY_SITE_(create, name, flags, backend)                                             \
    __extension__({                                                                           \
        static tarry_site *tarry_slot_;                                                       \
        tarry_site *tarry_known_ = __atomic_load_n(&tarry_slot_, __ATOMIC_ACQUIRE);           \
        __builtin_expect(!tarry_known_, 0)                                                    \
            ? create(&tarry_slot_, name, (flags) | TARRY_OWNER_, backend, __FILE__, __LINE__) \
            : tarry_known_;                                                                   \
    })
#define TARRY_BEGIN_(name, flags, backend) \
    tarry_region_begin(TARRY_SITE_(tarry_site_create, name, flags, backend))

#define TARRY_REGION(name, flags, backend)                    \
    const tarry_region TARRY_JOIN(tarry_region_, __COUNTER__) \
        __attribute__((cleanup(tarry_region_leave), unused)) = TARRY_BEGIN_(name, flags, backend)
#define TARRY_NEXT_AS(name, flags, backend) \
    tarry_region_next(TARRY_SITE_(tarry_site_create, name, (flags) | TARRY_KIND_BLOCK, backend))
#define TARRY_MARKER(name) tarry_region_mark(TARRY_SITE_(tarry_site_create, name, TARRY_KIND_MARKER, NULL))
/* `type` is int, int64, double or string. */
#define TARRY_ARGUMENT(type, name, value) tarry_argument_##type(name, value)
#define TARRY_SPAN_BEGIN(span, name) \
    tarry_span_begin(span, TARRY_SITE_(tarry_span_site_create, name, 0U, NULL))
#define TARRY_SPAN_END(span) tarry_span_end(span)

/* A call that returns clears its guard, so the cleanup sees only those that an exception left. */
#define TARRY_GUARD_(guard, name, flags, backend)                           \
    tarry_region guard __attribute__((cleanup(tarry_call_leave), unused)) = \
        TARRY_BEGIN_(name, (flags) | TARRY_KIND_CALL, backend)
#define TARRY_CALL_VOID_AS(name, flags, backend, call) \
    TARRY_CALL_VOID_(TARRY_JOIN(tarry_guard_, __COUNTER__), name, flags, backend, call)
#define TARRY_CALL_VOID_(guard, name, flags, backend, call) \
    __extension__({                                         \
        TARRY_GUARD_(guard, name, flags, backend);          \
        (void)(call);                                       \
        tarry_call_end(0);                                  \
        (void)(guard = 0);                                  \
    })

#if defined(__cplusplus) && __cplusplus >= 201103L

/* One expression, so that the call's temporaries live as long as they would without the macro, and
 * references and move-only results pass through. */
#define TARRY_CALL_AS(name, flags, backend, call, failed)                                         \
    (static_cast<void>(tarry_call_guard{TARRY_BEGIN_(name, (flags) | TARRY_KIND_CALL, backend)}), \
     tarry_call_result((call), [&](TARRY_RESULT_TYPE_(call) tarry_result_) -> bool {              \
         return static_cast<void>(tarry_result_), static_cast<bool>(failed);                      \
     }))
#if __cplusplus >= 201402L
#define TARRY_RESULT_TYPE_(call) auto *
#else
#define TARRY_RESULT_TYPE_(call) __typeof__(call) *
#endif

extern "C++" {
struct tarry_call_guard {
    tarry_region region;

    __attribute__((no_instrument_function)) ~tarry_call_guard()
    {
        tarry_call_abandon(region);
    }
};

template <class Result, class Test>
__attribute__((no_instrument_function)) inline Result tarry_call_result(Result &&result, Test failed)
{
    tarry_call_end(failed(__builtin_addressof(result)));
    return static_cast<Result &&>(result);
}
}

#else

#define TARRY_CALL_AS(name, flags, backend, call, failed)                                                  \
    TARRY_CALL_(TARRY_JOIN(tarry_guard_, __COUNTER__), TARRY_JOIN(tarry_value_, __COUNTER__), name, flags, \
                backend, call, failed)
#define TARRY_CALL_(guard, value, name, flags, backend, call, failed)                \
    __extension__({                                                                  \
        TARRY_GUARD_(guard, name, flags, backend);                                   \
        TARRY_AUTO_(call) value = (call);                                            \
        {                                                                            \
            __typeof__(value) *const tarry_result_ __attribute__((unused)) = &value; \
            tarry_call_end(!!(failed));                                              \
        }                                                                            \
        guard = 0;                                                                   \
        value;                                                                       \
    })
#ifdef __cplusplus
#define TARRY_AUTO_(call) __typeof__(call)
#else
#define TARRY_AUTO_(call) __auto_type
#endif

#endif
#endif

#endif

/* Just enough of ITT's client for emitter.c, where Intel's is not installed. The extended tests
 * build the same program with Intel's. */
#ifndef ITTNOTIFY_H
#define ITTNOTIFY_H

#include "adapters/itt/abi.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef struct itt_domain __itt_domain;
typedef struct itt_string __itt_string_handle;
typedef struct itt_id __itt_id;
typedef void *__itt_counter;
typedef int __itt_event;

static const __itt_id __itt_null;
#define __itt_id_make(address, extra) ((__itt_id){(uintptr_t)(address), extra, 0})

enum { __itt_metadata_u64 = 1, __itt_metadata_s32 = 4, __itt_metadata_double = 8 };
enum { __itt_scope_global = 1, __itt_scope_task = 4 };
enum { __itt_relation_is_dependent_on = 1, __itt_relation_is_parent_of = 3 };

#define CALLS(X)                                                                                           \
    X(__itt_domain *, domain_create, const char *)                                                         \
    X(__itt_string_handle *, string_handle_create, const char *)                                           \
    X(void, thread_set_name, const char *)                                                                 \
    X(void, pause, void)                                                                                   \
    X(void, resume, void)                                                                                  \
    X(void, task_begin, __itt_domain *, __itt_id, __itt_id, __itt_string_handle *)                         \
    X(void, task_begin_fn, __itt_domain *, __itt_id, __itt_id, void *)                                     \
    X(void, task_end, __itt_domain *)                                                                      \
    X(void, task_begin_overlapped, __itt_domain *, __itt_id, __itt_id, __itt_string_handle *)              \
    X(void, task_end_overlapped, __itt_domain *, __itt_id)                                                 \
    X(void, frame_begin_v3, __itt_domain *, __itt_id *)                                                    \
    X(void, frame_end_v3, __itt_domain *, __itt_id *)                                                      \
    X(void, marker, __itt_domain *, __itt_id, __itt_string_handle *, int)                                  \
    X(void, metadata_add, __itt_domain *, __itt_id, __itt_string_handle *, int, size_t, void *)            \
    X(void, metadata_str_add, __itt_domain *, __itt_id, __itt_string_handle *, const char *, size_t)       \
    X(void, metadata_str_add_with_scope, __itt_domain *, int, __itt_string_handle *, const char *, size_t) \
    X(void, relation_add, __itt_domain *, __itt_id, int, __itt_id)                                         \
    X(void, relation_add_to_current, __itt_domain *, int, __itt_id)                                        \
    X(__itt_counter, counter_create, const char *, const char *)                                           \
    X(void, counter_inc_delta, __itt_counter, unsigned long long)                                          \
    X(void, counter_dec, __itt_counter)                                                                    \
    X(void, counter_set_value, __itt_counter, void *)                                                      \
    X(__itt_event, event_create, const char *, int)                                                        \
    X(int, event_start, __itt_event)                                                                       \
    X(int, event_end, __itt_event)

#define DECLARE(result, name, ...) static result (*__itt_##name)(__VA_ARGS__);
CALLS(DECLARE)

__attribute__((constructor)) static void load_collector(void)
{
#define LIST(result, call, ...) \
    {.name = "__itt_" #call, .pointer = (void **)&__itt_##call, .group = ITT_STRUCTURE_GROUP},
    static struct itt_function functions[] = {CALLS(LIST){0}};
    static struct itt_client client = {.functions = functions};
    void (*initialise)(struct itt_client *, int) =
        dlsym(dlopen(getenv(ITT_COLLECTOR_VARIABLE), RTLD_LAZY), "__itt_api_init");
    initialise(&client, ITT_ALL_GROUPS);
}

#endif

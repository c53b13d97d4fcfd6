/* The binary interface between a program that emits ITT (the client) and a collector.
 *
 * The client loads the library in INTEL_LIBITTNOTIFY64 and passes its struct itt_client to
 * __itt_api_init, which points the client's functions at the collector's. */
#ifndef TARRY_ADAPTERS_ITT_ABI_H
#define TARRY_ADAPTERS_ITT_ABI_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define ITT_COLLECTOR_VARIABLE "INTEL_LIBITTNOTIFY64"

enum { ITT_ALL_GROUPS = -1, ITT_STRUCTURE_GROUP = 1 << 12 };

struct itt_function {
    const char *name; /* NULL ends the list */
    void **pointer;
    void *first_call, *without_collector;
    int group;
};

struct itt_client {
    unsigned char magic[8];
    unsigned long major, minor, build;
    long is_initialised, has_mutex, counter;
    pthread_mutex_t mutex;
    void *library, *error_handler, *paths;
    struct itt_function *functions;
    void *lists[32]; /* of threads, domains, strings and more; their number grows with the version */
};

/* Clients make these too, before they have loaded a collector. */

struct itt_domain {
    int is_enabled;
    const char *name;
    void *wide_name;
    int mark; /* the collector's */
    void *spare, *next;
};

struct itt_string {
    const char *text;
    void *wide_text;
    int mark;
    void *spare, *next;
};

struct itt_counter {
    const char *name;
    void *wide_name;
    const char *domain;
    void *wide_domain;
    int type;
};

struct itt_id {
    uint64_t address, extra, third;
};

static inline bool itt_is_null(struct itt_id id)
{
    return !(id.address | id.extra | id.third);
}

enum itt_type { ITT_UNTYPED, ITT_U64, ITT_S64, ITT_U32, ITT_S32, ITT_U16, ITT_S16, ITT_FLOAT, ITT_DOUBLE };

enum itt_scope { ITT_UNSCOPED, ITT_GLOBAL, ITT_PROCESS, ITT_THREAD, ITT_TASK, ITT_MARKER };

enum itt_relation {
    ITT_UNRELATED,
    ITT_DEPENDENT_ON,
    ITT_SIBLING_OF,
    ITT_PARENT_OF,
    ITT_CONTINUATION_OF,
    ITT_CHILD_OF,
    ITT_CONTINUED_BY,
    ITT_PREDECESSOR_TO,
};

__attribute__((visibility("default"))) void __itt_api_init(struct itt_client *client, int groups);

#endif

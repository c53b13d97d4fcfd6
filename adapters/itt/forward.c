/* Tarry as ITT's client: regions go on to the collector of another tool, as tasks of the domain "Tarry". */
#include "adapters/regions/forward.h"
#include "adapters/itt/abi.h"
#include "rts/dlerror.h"
#include "rts/rts.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Any but the first four may be NULL. */
static struct {
    struct itt_domain *(*domain_create)(const char *name);
    void *(*string_handle_create)(const char *text);
    void (*task_begin)(struct itt_domain *domain, struct itt_id id, struct itt_id parent, void *name);
    void (*task_end)(struct itt_domain *domain);
    void (*task_begin_overlapped)(struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                                  void *name);
    void (*task_end_overlapped)(struct itt_domain *domain, struct itt_id id);
    void (*marker)(struct itt_domain *domain, struct itt_id id, void *name, enum itt_scope scope);
    void (*metadata_add)(struct itt_domain *domain, struct itt_id id, void *key, enum itt_type type,
                         size_t count, void *data);
    void (*metadata_str_add)(struct itt_domain *domain, struct itt_id id, void *key, const char *text,
                             size_t length);
} itt;

#define FUNCTION(call)                                                                      \
    {                                                                                       \
        .name = "__itt_" #call, .pointer = (void **)&itt.call, .group = ITT_STRUCTURE_GROUP \
    }
static struct itt_function functions[] = {FUNCTION(domain_create),
                                          FUNCTION(string_handle_create),
                                          FUNCTION(task_begin),
                                          FUNCTION(task_end),
                                          FUNCTION(task_begin_overlapped),
                                          FUNCTION(task_end_overlapped),
                                          FUNCTION(marker),
                                          FUNCTION(metadata_add),
                                          FUNCTION(metadata_str_add),
                                          {0}};

/* The magic bytes and the version are those of the client whose layout abi.h gives. */
static struct itt_client client = {.magic = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30},
                                   .major = 3,
                                   .build = 20250807,
                                   .has_mutex = 1,
                                   .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                   .functions = functions};

static struct itt_domain *domain;
static const struct itt_id no_id;

/* Returns NULL, or why it failed. Older collectors only export their functions. */
static const char *load_collector(const char *path)
{
    if (!path || !*path)
        return ITT_COLLECTOR_VARIABLE " names no collector";
    if (!(client.library = dlopen(path, RTLD_LAZY)))
        return dlerror();
    void (*initialise)(struct itt_client *, int) = dlsym(client.library, "__itt_api_init");
    if (dlsym(client.library, "tarry_itt_forwarder"))
        return "the collector in " ITT_COLLECTOR_VARIABLE " is Tarry's own";
    if (initialise)
        initialise(&client, ITT_ALL_GROUPS);
    for (struct itt_function *function = functions; !initialise && function->name; function++)
        *function->pointer = dlsym(client.library, function->name);
    client.is_initialised = 1;
    if (!itt.domain_create || !itt.string_handle_create || !itt.task_begin || !itt.task_end ||
        !(domain = itt.domain_create("Tarry")))
        return "the collector in " ITT_COLLECTOR_VARIABLE " does not take tasks";
    return NULL;
}

static bool connect_collector(void)
{
    RTS_KEEP_ERRNO;
    RTS_KEEP_DLERROR;
    const char *failure = load_collector(getenv(ITT_COLLECTOR_VARIABLE));
    if (failure)
        rts_warn("TARRY_ITT_FORWARD has no effect: %s", failure);
    return !failure;
}

/* A collector may switch a domain off at any time. */
#define FORWARD(call, ...)                                                      \
    do {                                                                        \
        RTS_KEEP_ERRNO;                                                         \
        if (itt.call && __atomic_load_n(&domain->is_enabled, __ATOMIC_RELAXED)) \
            itt.call(__VA_ARGS__);                                              \
    } while (0)

static void *handle_of(const char *text)
{
    RTS_KEEP_ERRNO;
    return itt.string_handle_create(text);
}

static void begin(void *name)
{
    FORWARD(task_begin, domain, no_id, no_id, name);
}

static void end(void)
{
    FORWARD(task_end, domain);
}

static void mark(void *name)
{
    FORWARD(marker, domain, no_id, name, ITT_THREAD);
}

static void begin_span(void *name, uint64_t start)
{
    FORWARD(task_begin_overlapped, domain, (struct itt_id){(uintptr_t)name, start, 0}, no_id, name);
}

static void end_span(void *name, uint64_t start)
{
    FORWARD(task_end_overlapped, domain, (struct itt_id){(uintptr_t)name, start, 0});
}

static void whole_argument(const char *name, int64_t value)
{
    FORWARD(metadata_add, domain, no_id, handle_of(name), ITT_S64, 1, &value);
}

static void real_argument(const char *name, double value)
{
    FORWARD(metadata_add, domain, no_id, handle_of(name), ITT_DOUBLE, 1, &value);
}

static void text_argument(const char *name, const char *value)
{
    FORWARD(metadata_str_add, domain, no_id, handle_of(name), value, strlen(value));
}

const struct forwarder tarry_itt_forwarder = {
    connect_collector, handle_of, begin,          end,           mark,
    begin_span,        end_span,  whole_argument, real_argument, text_argument};

#include "format/tau/samples.h"
#include "keeper/snapshot.h"
#include "symbols/symbols.h"

#include <stdlib.h>

/* Text is written on several threads. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct symbols *symbols;

/* NULL if there is no way to name code; else the mutex is held. */
static const struct symbols_api *lock_symbols(void)
{
    static const struct symbols_api *api;
    static bool is_tried;
    pthread_mutex_lock(&mutex);
    if (!is_tried && (api = keeper_plugin("symbols", "tarry_symbols")))
        symbols = api->open();
    is_tried = true;
    if (!symbols)
        pthread_mutex_unlock(&mutex);
    return symbols ? api : NULL;
}

const char *tau_sample_function(const struct profile_module *module, uint64_t address, const char **file,
                                int *line)
{
    const struct symbols_api *api = lock_symbols();
    if (!api)
        return NULL;
    struct symbol symbol = api->sample(symbols, module, address);
    pthread_mutex_unlock(&mutex);
    *file = symbol.file;
    *line = symbol.line;
    return symbol.function;
}

/* From malloc, and numbered from 1. */
static struct profile_module *list_modules(const struct snapshot *snapshot, uint32_t *count)
{
    const struct image_module *module;
    *count = 1;
    FOR_EACH_RECORD (module, IMAGE_MODULE, snapshot)
        ++*count;
    struct profile_module *modules = calloc(*count, sizeof *modules), *next = modules;
    FOR_EACH_RECORD (module, IMAGE_MODULE, snapshot)
        if (modules)
            *++next = (struct profile_module){snapshot_text(snapshot, module->path),
                                              snapshot_text(snapshot, module->build_id), module->bias,
                                              module->start, module->end};
    return modules;
}

void naming_name_timers(struct snapshot *snapshot)
{
    uint32_t count;
    struct profile_module *modules = list_modules(snapshot, &count);
    const struct symbols_api *api = NULL;
    struct {
        struct image_timer timer;
        struct image_timer_code code;
    } * compiled;
    FOR_EACH_RECORD (compiled, IMAGE_TIMER, snapshot) {
        struct image_timer *timer = &compiled->timer;
        if (!(timer->flags & TIMER_COMPILED) || *snapshot_text(snapshot, timer->name))
            continue;
        if (!modules || (!api && !(api = lock_symbols())))
            break;
        uint32_t number = compiled->code.module;
        const char *name = (timer->flags & TIMER_PARALLEL ? api->region_name : api->timer_name)(
            symbols, number && number < count ? &modules[number] : NULL, compiled->code.address);
        timer->name = snapshot_add_string(snapshot, name);
    }
    if (api)
        pthread_mutex_unlock(&mutex);
    free(modules);
}

#include "profiler/code.h"

#include "format/tau/samples.h"
#include "groups/selection.h"
#include "profiler/process/lifecycle.h"
#include "profiler/strings.h"
#include "profiler/timers.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/process.h"
#include "symbols/symbols.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>

struct module {
    struct image_module record;
    bool gone;
};

static struct roster modules;

struct module_search {
    uintptr_t address;
    struct image_module found;
    char path[PATH_MAX], build_id[129];
};

static void read_build_id(const char *notes, size_t size, size_t alignment, char *hex, size_t hex_size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + alignment - 1) / alignment * alignment;
        bool is_id =
            note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0;
        for (size_t i = 0; is_id && i < note->n_descsz && 2 * i + 2 < hex_size; i++)
            snprintf(hex + 2 * i, 3, "%02x", (unsigned char)notes[content + i]);
        at = (content + note->n_descsz + alignment - 1) / alignment * alignment;
    }
}

static int examine(struct dl_phdr_info *info, size_t info_size, void *data)
{
    (void)info_size;
    struct module_search *search = data;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t first = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD) {
            start = first < start ? first : start;
            end = first + part->p_memsz > end ? first + part->p_memsz : end;
        }
    }
    if (search->address < start || search->address >= end)
        return 0;
    search->found = (struct image_module){
        .record.kind = IMAGE_MODULE, .bias = info->dlpi_addr, .start = start, .end = end};
    if (!strchr(info->dlpi_name, '/') ||
        !rts_absolute_path(search->path, sizeof search->path, info->dlpi_name))
        snprintf(search->path, sizeof search->path, "%s",
                 *info->dlpi_name ? info->dlpi_name : rts_executable());
    search->build_id[0] = '\0';
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
        if (part->p_type == PT_NOTE)
            read_build_id((const char *)(info->dlpi_addr + part->p_vaddr), part->p_memsz,
                          part->p_align == 8 ? 8 : 4, search->build_id, sizeof search->build_id);
    return 1;
}

uint32_t code_listed_module(uintptr_t address)
{
    for (uint32_t number = roster_count(&modules); number > 0; number--) {
        const struct module *module = roster_item(&modules, number - 1);
        if (module->record.start <= address && address < module->record.end &&
            !__atomic_load_n(&module->gone, __ATOMIC_RELAXED))
            return number;
    }
    return 0;
}

static bool store(const struct module *module)
{
    return profiler_append(&module->record, sizeof module->record, sizeof module->record) != NULL;
}

bool code_store_all(void)
{
    for (uint32_t i = 0; i < modules.count; i++)
        if (!store(roster_item(&modules, i)))
            return false;
    return true;
}

/* A child forked while the heartbeat holds the loader's lock would hang in its first dlopen. */
static pthread_mutex_t listing_mutex = PTHREAD_MUTEX_INITIALIZER;

void code_before_fork(void)
{
    pthread_mutex_lock(&listing_mutex);
}

void code_after_fork(void)
{
    pthread_mutex_unlock(&listing_mutex);
}

static bool find_module(struct module_search *search)
{
    if (!rts_is_background_thread())
        return dl_iterate_phdr(examine, search);
    pthread_mutex_lock(&listing_mutex);
    bool found = dl_iterate_phdr(examine, search);
    pthread_mutex_unlock(&listing_mutex);
    return found;
}

uint32_t profiler_note_code(uintptr_t address)
{
    uint32_t number = code_listed_module(address);
    if (number)
        return number;
    RTS_KEEP_ERRNO;
    struct module_search search;
    search.address = address;
    if (!find_module(&search))
        return 0;
    RTS_LOCKED;
    if ((number = code_listed_module(address)))
        return number;
    struct module *module = roster_make_room(&modules) ? rts_allocate(sizeof *module) : NULL;
    if (!module)
        return 0;
    module->record = search.found;
    module->record.path = name_id(name_of(search.path, ""));
    module->record.build_id = name_id(name_of(search.build_id, ""));
    if (arena_header() && !store(module))
        return 0;
    roster_add(&modules, module);
    return modules.count;
}

void code_check_modules(void)
{
    for (uint32_t i = 0; i < roster_count(&modules); i++) {
        struct module *module = roster_item(&modules, i);
        struct module_search search;
        search.address = module->record.start;
        if (__atomic_load_n(&module->gone, __ATOMIC_RELAXED) ||
            (dl_iterate_phdr(examine, &search) &&
             strcmp(search.path, profiler_text(module->record.path)) == 0))
            continue;
        __atomic_store_n(&module->gone, true, __ATOMIC_RELAXED);
        FOR_EACH_OBSERVER(unloaded, module->record.start, module->record.end);
    }
}

/* libdw calls malloc, so this lock is not the runtime's. */
static pthread_mutex_t symbols_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct symbols *symbols;
static uint32_t named_timers;

/* NULL if there is no way to name code; else the mutex is held. */
static const struct symbols_api *lock_symbols(void)
{
    static const struct symbols_api *loaded;
    const struct symbols_api *api = __atomic_load_n(&loaded, __ATOMIC_ACQUIRE);
    if (!api && !(api = rts_plugin("symbols", "tarry_symbols")))
        return NULL;
    __atomic_store_n(&loaded, api, __ATOMIC_RELEASE);
    pthread_mutex_lock(&symbols_mutex);
    if (symbols || (symbols = api->open()))
        return api;
    pthread_mutex_unlock(&symbols_mutex);
    return NULL;
}

static const struct profile_module *describe(uint32_t number, struct profile_module *description)
{
    if (!number)
        return NULL;
    const struct image_module *record = &((struct module *)roster_item(&modules, number - 1))->record;
    *description = (struct profile_module){profiler_text(record->path), profiler_text(record->build_id),
                                           record->bias, record->start, record->end};
    return description;
}

static bool needs_name(const struct timer *timer)
{
    return timer->flags & TIMER_COMPILED && !__atomic_load_n(&timer->full_name, __ATOMIC_ACQUIRE)->length;
}

void code_name_timers(void)
{
    uint32_t done = __atomic_load_n(&named_timers, __ATOMIC_RELAXED), count = roster_count(&all_timers);
    while (done < count && !needs_name(timer_numbered(done + 1)))
        done++;
    if (done < count) {
        RTS_OWN_WORK;
        const struct symbols_api *api = lock_symbols();
        for (; api && done < count; done++) {
            struct timer *timer = timer_numbered(done + 1);
            struct profile_module module;
            if (needs_name(timer))
                tarry_timer_relabel(&timer->handle,
                                    (timer->flags & TIMER_PARALLEL ? api->region_name : api->timer_name)(
                                        symbols, describe(timer->code.module, &module), timer->code.address),
                                    NULL, NULL);
        }
        if (api)
            pthread_mutex_unlock(&symbols_mutex);
    }
    __atomic_store_n(&named_timers, done, __ATOMIC_RELAXED);
}

bool code_is_selected(uintptr_t function)
{
    if (!selection_is_active())
        return true;
    RTS_OWN_WORK;
    struct profile_module description;
    const struct profile_module *module = describe(profiler_note_code(function), &description);
    const struct symbols_api *api = lock_symbols();
    if (!api)
        return true;
    struct symbol symbol = api->function(symbols, module, function);
    bool kept = selection_keeps(symbol.function, symbol.file);
    pthread_mutex_unlock(&symbols_mutex);
    return kept;
}

const char *code_function_at(uintptr_t address)
{
    RTS_OWN_WORK;
    struct profile_module description;
    const struct profile_module *module = describe(profiler_note_code(address), &description);
    const struct symbols_api *api = lock_symbols();
    if (!api)
        return NULL;
    const char *function = api->at(symbols, module, address).function;
    pthread_mutex_unlock(&symbols_mutex);
    return function;
}

const char *tau_sample_function(const struct profile_module *module, uint64_t address, const char **file,
                                int *line)
{
    const struct symbols_api *api = lock_symbols();
    if (!api)
        return NULL;
    struct symbol symbol = api->sample(symbols, module, address);
    pthread_mutex_unlock(&symbols_mutex);
    *file = symbol.file;
    *line = symbol.line;
    return symbol.function;
}

const char *code_demangle(const char *text)
{
    RTS_OWN_WORK;
    const struct symbols_api *api = lock_symbols();
    if (!api)
        return text;
    text = api->demangle(symbols, text);
    pthread_mutex_unlock(&symbols_mutex);
    return text;
}

void code_forked(void)
{
    if (pthread_mutex_trylock(&symbols_mutex) != 0)
        symbols = NULL; /* a thread of the parent's was changing it */
    symbols_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

#include "reader/addresses.h"

#include "format/tau/samples.h"
#include "reader/support/catalog.h"
#include "reader/support/intern.h"
#include "reader/support/problems.h"

#include <pthread.h>

enum question { ASK_LINE, ASK_SAMPLE, ASK_TIMER, ASK_REGION };

/* Ranks load a module at different addresses, so answers are kept by offset. */
struct key {
    uint64_t offset;
    uint32_t module, question;
};

struct module {
    const char *path, *build_id;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct symbols *symbols;
static struct catalog modules, answers;

static void begin(void)
{
    pthread_mutex_lock(&lock);
    if (!answers.index) {
        catalog_init(&modules, sizeof(struct module));
        catalog_init(&answers, sizeof(struct symbol));
    }
}

static uint32_t module_number(const char *path, const char *build_id)
{
    g_autofree char *key = g_strconcat(build_id, " ", path, NULL);
    struct module *module = catalog_get(&modules, key, strlen(key));
    if (!module->path)
        *module = (struct module){intern(path), intern(build_id)};
    return catalog_id(module);
}

static uint32_t number_of(const struct profile_module *module)
{
    return module ? module_number(module->path, module->build_id) : module_number("", "");
}

static struct symbol look_up(enum question question, const struct profile_module *module, uint64_t address)
{
    if (!symbols && !(symbols = tarry_symbols.open()))
        read_out_of_memory();
    if (question == ASK_LINE)
        return tarry_symbols.at(symbols, module, address);
    if (question == ASK_SAMPLE)
        return tarry_symbols.sample(symbols, module, address);
    struct symbol symbol = tarry_symbols.function(symbols, module, address);
    symbol.function = (question == ASK_REGION ? tarry_symbols.region_name
                                              : tarry_symbols.timer_name)(symbols, module, address);
    return symbol;
}

static struct symbol answer(enum question question, const struct profile_module *module, uint32_t number,
                            uint64_t address)
{
    struct key key = {address - (module ? module->bias : 0), number, question};
    struct symbol *symbol = catalog_get(&answers, &key, sizeof key);
    if (!symbol->function)
        *symbol = look_up(question, module, address);
    return *symbol;
}

static struct symbol ask(enum question question, const struct profile_module *module, uint64_t address)
{
    begin();
    struct symbol symbol = answer(question, module, number_of(module), address);
    pthread_mutex_unlock(&lock);
    return symbol;
}

struct symbol names_at(const struct profile_module *module, uint64_t address)
{
    return ask(ASK_LINE, module, address);
}

struct symbol names_of_sample(const struct profile_module *module, uint64_t address)
{
    return ask(ASK_SAMPLE, module, address);
}

const char *tau_sample_function(const struct profile_module *module, uint64_t address, const char **file,
                                int *line)
{
    struct symbol symbol = names_of_sample(module, address);
    *file = symbol.file;
    *line = symbol.line;
    return symbol.function;
}

void names_resolve_timers(struct profile *profile)
{
    const struct profile_module *latest = NULL;
    uint32_t number = 0;
    bool locked = false;
    for (uint32_t i = 1; i < profile->timer_count; i++) {
        struct profile_timer *timer = &profile->timers[i];
        if (!(timer->flags & TIMER_COMPILED) || timer->name.length)
            continue;
        const struct profile_module *module =
            timer->module ? &profile->modules[timer->module] : profile_module_at(profile, timer->address);
        if (!locked)
            begin();
        if (!locked || module != latest)
            number = number_of(module);
        locked = true;
        latest = module;
        struct symbol symbol =
            answer(timer->flags & TIMER_PARALLEL ? ASK_REGION : ASK_TIMER, module, number, timer->address);
        timer->name = (struct profile_string){symbol.function, strlen(symbol.function)};
        timer->file = symbol.file;
        timer->line = (uint32_t)symbol.line;
    }
    if (locked)
        pthread_mutex_unlock(&lock);
}

static const struct module *module_of(const struct key *key)
{
    return catalog_at(&modules, key->module);
}

static int compare_answers(const void *left, const void *right)
{
    const struct key *a = catalog_key(*(void *const *)left), *b = catalog_key(*(void *const *)right);
    if (a->module != b->module)
        return strcmp(catalog_key(module_of(a)), catalog_key(module_of(b)));
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return (int)a->question - (int)b->question;
}

void names_pack(GString *packed)
{
    begin();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    /* Without a build id, an answer could be taken for that of a later build. */
    for (uint32_t i = 0; i < catalog_size(&answers); i++)
        if (*module_of(catalog_key(catalog_at(&answers, i)))->build_id)
            g_ptr_array_add(kept, catalog_at(&answers, i));
    g_ptr_array_sort(kept, compare_answers);
    pack_number(packed, kept->len);
    for (guint i = 0; i < kept->len; i++) {
        const struct symbol *symbol = kept->pdata[i];
        const struct key *key = catalog_key(symbol);
        pack_text(packed, module_of(key)->path);
        pack_text(packed, module_of(key)->build_id);
        pack_number(packed, key->offset);
        pack_number(packed, key->question);
        pack_text(packed, symbol->function);
        pack_text(packed, symbol->file);
        pack_number(packed, (uint64_t)symbol->line);
    }
    pthread_mutex_unlock(&lock);
}

void names_unpack(struct unpacker *from)
{
    begin();
    for (uint64_t left = unpack_number(from); left && !from->failed; left--) {
        const char *path = unpack_text(from);
        struct key key = {.module = module_number(path, unpack_text(from))};
        key.offset = unpack_number(from);
        key.question = (uint32_t)unpack_number(from);
        struct symbol symbol = {.function = intern(unpack_text(from))};
        symbol.file = intern(unpack_text(from));
        symbol.line = (int)unpack_number(from);
        *(struct symbol *)catalog_get(&answers, &key, sizeof key) = symbol;
    }
    pthread_mutex_unlock(&lock);
}

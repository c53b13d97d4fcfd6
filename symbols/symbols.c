#include "symbols/symbols.h"

#include "symbols/functions.h"
#include "symbols/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct module {
    struct module *next;
    const char *path, *build_id;
    struct elf_files files;
    struct ranges functions;
    struct source *source;
};

struct symbols {
    struct module *modules; /* the one used last comes first */
    struct names names;
};

static struct symbols *open_symbols(void)
{
    return calloc(1, sizeof(struct symbols));
}

static void close_symbols(struct symbols *symbols)
{
    if (!symbols)
        return;
    while (symbols->modules) {
        struct module *module = symbols->modules;
        symbols->modules = module->next;
        source_close(module->source);
        free(module->functions.items);
        elf_files_close(&module->files);
        free(module);
    }
    names_free(&symbols->names);
    free(symbols);
}

static struct module *load_module(struct symbols *symbols, const struct profile_module *wanted)
{
    struct module *module = malloc(sizeof *module);
    if (!module)
        return NULL;
    module->path = names_format(&symbols->names, "%s", wanted->path);
    module->build_id = names_format(&symbols->names, "%s", wanted->build_id);
    module->files = elf_files_open(wanted->path, wanted->build_id);
    module->functions = functions_read(&module->files);
    module->source = source_open(&module->files, &symbols->names);
    return module;
}

static struct module *find_module(struct symbols *symbols, const struct profile_module *wanted)
{
    if (!wanted)
        return NULL;
    struct module **link = &symbols->modules;
    while (*link &&
           (strcmp((*link)->build_id, wanted->build_id) != 0 || strcmp((*link)->path, wanted->path) != 0))
        link = &(*link)->next;
    struct module *module = *link;
    if (module)
        *link = module->next;
    else if (!(module = load_module(symbols, wanted)))
        return NULL;
    module->next = symbols->modules;
    return symbols->modules = module;
}

/* The function is NULL where no name is known. */
static struct symbol look_up(struct symbols *symbols, const struct profile_module *loaded, uint64_t address,
                             void (*describe)(struct source *, uint64_t, struct symbol *))
{
    struct symbol symbol = {NULL, "", 0};
    struct module *module = find_module(symbols, loaded);
    if (!module)
        return symbol;
    struct function *function = ranges_find(&module->functions, address - loaded->bias);
    if (function) {
        if (!function->name)
            function->name = names_of_function(&symbols->names, function->symbol);
        symbol.function = function->name;
    }
    describe(module->source, address - loaded->bias, &symbol);
    return symbol;
}

static struct symbol or_offset(struct symbols *symbols, const struct profile_module *module, uint64_t address,
                               struct symbol symbol)
{
    if (!symbol.function && module)
        symbol.function =
            names_format(&symbols->names, "%s+0x%" PRIx64, basename(module->path), address - module->bias);
    else if (!symbol.function)
        symbol.function = names_format(&symbols->names, "0x%" PRIx64, address);
    return symbol;
}

static struct symbol symbol_at(struct symbols *symbols, const struct profile_module *module, uint64_t address)
{
    return or_offset(symbols, module, address, look_up(symbols, module, address, source_describe_address));
}

static struct symbol symbol_of_sample(struct symbols *symbols, const struct profile_module *loaded,
                                      uint64_t address)
{
    struct symbol symbol = look_up(symbols, loaded, address, source_describe_address);
    if (symbol.function)
        return symbol;
    const struct module *module = find_module(symbols, loaded);
    uint64_t start;
    if (module && functions_find_start(module->files.code, address - loaded->bias, &start))
        symbol.function = symbol_at(symbols, loaded, loaded->bias + start).function;
    else
        symbol.function = module ? basename(module->path) : "(code in no file)";
    return symbol;
}

static struct symbol symbol_of_function(struct symbols *symbols, const struct profile_module *module,
                                        uint64_t address)
{
    return or_offset(symbols, module, address, look_up(symbols, module, address, source_describe_function));
}

static const char *timer_name(struct symbols *symbols, const struct profile_module *module, uint64_t address)
{
    struct symbol symbol = symbol_of_function(symbols, module, address);
    if (!symbol.file[0])
        return symbol.function;
    return names_format(&symbols->names, "%s [{%s} {%d,0}]", symbol.function, symbol.file, symbol.line);
}

static const char *region_name(struct symbols *symbols, const struct profile_module *module, uint64_t address)
{
    struct symbol symbol = symbol_at(symbols, module, address);
    if (!symbol.file[0])
        return names_format(&symbols->names, "OpenMP parallel in %s", symbol.function);
    return names_format(&symbols->names, "OpenMP parallel in %s (%s:%d)", symbol.function,
                        basename(symbol.file), symbol.line);
}

static const char *demangle(struct symbols *symbols, const char *text)
{
    return names_demangle(&symbols->names, text);
}

const struct symbols_api tarry_symbols = {
    .open = open_symbols,
    .close = close_symbols,
    .at = symbol_at,
    .sample = symbol_of_sample,
    .function = symbol_of_function,
    .timer_name = timer_name,
    .region_name = region_name,
    .demangle = demangle,
};

#include "symbols/source.h"

#include "base/system_headers.h"
#include "base/text.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 256 };

struct unit {
    struct unit *next;
    Dwarf_Die die;
    Dwarf_Die tree; /* the same, or with -gsplit-dwarf its other half */
    Dwarf_Files *files;
    size_t file_count;
    const char **paths;   /* by file number, as far as they have been needed */
    struct ranges scopes; /* item_size is 0 until the unit is read */
};

struct unit_range {
    struct range range;
    struct unit *unit;
};

/* A piece of a function, or of an inlined call. */
struct scope {
    struct range range;
    Dwarf_Die die;
    const char *name;
};

struct source {
    Dwarf *dwarf;
    struct names *names;
    struct unit *units;
    struct ranges unit_ranges;
};

/* Adds `item` once for each piece of the entry's code. */
static void add_pieces(struct ranges *ranges, Dwarf_Die *die, struct range *item)
{
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &item->low, &item->high)) > 0;)
        if (item->low > 1 && item->low < item->high) /* linkers put code that they dropped at 0 or 1 */
            ranges_add(ranges, item);
}

struct source *source_open(const struct elf_files *files, struct names *names)
{
    Elf *elf = files->debug ? files->debug : files->code;
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    struct source *source = dwarf ? malloc(sizeof *source) : NULL;
    if (!source) {
        dwarf_end(dwarf);
        return NULL;
    }
    *source = (struct source){dwarf, names, NULL, {.item_size = sizeof(struct unit_range)}};
    /* Asks each unit for its ranges, because clang writes no .debug_aranges. */
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        struct unit *unit = die.addr ? malloc(sizeof *unit) : NULL;
        if (!unit)
            continue;
        *unit = (struct unit){.next = source->units, .die = die};
        source->units = unit;
        add_pieces(&source->unit_ranges, &die, &(struct unit_range){.unit = unit}.range);
    }
    ranges_sort(&source->unit_ranges);
    return source;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    while (source->units) {
        struct unit *unit = source->units;
        source->units = unit->next;
        free(unit->paths);
        free(unit->scopes.items);
        free(unit);
    }
    free(source->unit_ranges.items);
    dwarf_end(source->dwarf);
    free(source);
}

static void read_scopes(struct ranges *scopes, Dwarf_Die *parent, uint32_t depth)
{
    Dwarf_Die die;
    if (depth > MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            add_pieces(scopes, &die, &(struct scope){.range.rank = depth, .die = die}.range);
        /* Lambdas, nested functions and methods of local classes may stand under nearly anything. */
        if (tag != DW_TAG_enumeration_type && tag != DW_TAG_subroutine_type)
            read_scopes(scopes, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static struct unit *unit_at(struct source *source, uint64_t address)
{
    const struct unit_range *found = source ? ranges_find(&source->unit_ranges, address) : NULL;
    if (!found)
        return NULL;
    struct unit *unit = found->unit;
    if (!unit->scopes.item_size) {
        unit->scopes.item_size = sizeof(struct scope);
        if (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &unit->tree, NULL, NULL, NULL) != 0 ||
            !unit->tree.addr)
            unit->tree = unit->die;
        read_scopes(&unit->scopes, &unit->tree, 0);
        ranges_sort(&unit->scopes);
        if (dwarf_getsrcfiles(&unit->die, &unit->files, &unit->file_count) == 0)
            unit->paths = calloc(unit->file_count, sizeof *unit->paths);
    }
    return unit;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

static const char *full_path(struct source *source, Dwarf_Die *unit_die, const char *file)
{
    if (!file)
        return "";
    /* Packages are built with their folder written as "./x", which libdw has already put in front. */
    const char *folder = text_of(unit_die, DW_AT_comp_dir);
    if (file[0] == '/' || !folder || folder[0] != '/')
        return names_format(source->names, "%s", file);
    return names_format(source->names, "%s/%s", folder, starts_with(file, "./") ? file + 2 : file);
}

static const char *path_of(struct source *source, struct unit *unit, size_t number)
{
    if (!unit->paths || number >= unit->file_count)
        return "";
    if (!unit->paths[number])
        unit->paths[number] = full_path(source, &unit->die, dwarf_filesrc(unit->files, number, NULL, NULL));
    return unit->paths[number];
}

static void describe_line(struct source *source, struct unit *unit, uint64_t address, struct symbol *symbol)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    Dwarf_Files *files;
    size_t number;
    if (line && dwarf_line_file(line, &files, &number) == 0 && dwarf_lineno(line, &symbol->line) == 0)
        symbol->file = path_of(source, unit, number);
}

static bool is_inlined(struct scope *scope)
{
    return dwarf_tag(&scope->die) == DW_TAG_inlined_subroutine;
}

static bool is_fortran(struct unit *unit)
{
    int language = dwarf_srclang(&unit->tree);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

/* clang's name for the body of an OpenMP region or task, which says nothing. */
static bool is_outlined(const char *name)
{
    return name && starts_with(name, ".omp");
}

static const char *symbol_of(Dwarf_Die *die)
{
    const char *symbol = text_of(die, DW_AT_linkage_name);
    return symbol ? symbol : text_of(die, DW_AT_name);
}

/* The function in whose text an outlined body stands: the last of its file to begin before it. */
static struct scope *host_of(struct unit *unit, struct scope *body)
{
    Dwarf_Word file = number_of(&body->die, DW_AT_decl_file), line = number_of(&body->die, DW_AT_decl_line);
    Dwarf_Word host_line = 0;
    struct scope *host = body;
    for (size_t i = 0; i < unit->scopes.count; i++) {
        struct scope *scope = ranges_item(&unit->scopes, i);
        Dwarf_Word first_line = number_of(&scope->die, DW_AT_decl_line);
        const char *name = first_line > host_line && first_line <= line ? symbol_of(&scope->die) : NULL;
        if (name && !is_outlined(name) && number_of(&scope->die, DW_AT_decl_file) == file) {
            host = scope;
            host_line = first_line;
        }
    }
    return host;
}

static const char *name_of(struct source *source, struct unit *unit, struct scope *scope)
{
    if (is_outlined(symbol_of(&scope->die)))
        scope = host_of(unit, scope);
    const char *name = text_of(&scope->die, DW_AT_name);
    const char *symbol = text_of(&scope->die, DW_AT_linkage_name);
    /* Outside modules, Fortran's symbols are "solve_" and, for the program, "MAIN__". */
    if (symbol && !(name && is_fortran(unit) && !strstr(symbol, "_MOD_")))
        name = symbol;
    /* A C++ name such as "operator()" or "f<1.5>" has no suffix to lose. */
    return name && (name == symbol || !strpbrk(name, "(<")) ? names_of_function(source->names, name) : name;
}

static void describe_scope(struct source *source, struct unit *unit, struct scope *scope,
                           struct symbol *symbol)
{
    bool is_vague = !symbol->function || is_outlined(symbol->function) ||
                    (is_fortran(unit) && !strstr(symbol->function, "::"));
    if (!is_vague && !is_inlined(scope))
        return;
    const char *name = scope->name ? NULL : name_of(source, unit, scope);
    if (name)
        scope->name = names_format(source->names, "%s", name);
    if (scope->name)
        symbol->function = scope->name;
}

/* Gives the symbol the place from which an inlined function is called, and returns the scope of that. */
static struct scope *step_out(struct source *source, struct unit *unit, struct scope *scope, uint64_t address,
                              struct symbol *symbol)
{
    symbol->file = path_of(source, unit, number_of(&scope->die, DW_AT_call_file));
    symbol->line = (int)number_of(&scope->die, DW_AT_call_line);
    return ranges_find_outer(&unit->scopes, &scope->range, address);
}

void source_describe_address(struct source *source, uint64_t address, struct symbol *symbol)
{
    struct unit *unit = unit_at(source, address);
    if (!unit)
        return;
    describe_line(source, unit, address, symbol);
    const char *host = symbol->function;
    for (struct scope *scope = ranges_find(&unit->scopes, address); scope;) {
        if (is_inlined(scope) && is_system_header(symbol->file)) {
            scope = step_out(source, unit, scope, address, symbol);
            continue;
        }
        bool is_body = is_outlined(symbol_of(&scope->die)); /* clang has two layers of these */
        describe_scope(source, unit, scope, symbol);
        struct symbol *outer =
            host && is_inlined(scope) && !is_body ? names_allocate(source->names, sizeof *outer) : NULL;
        if (!outer)
            return;
        *outer = (struct symbol){.function = host};
        scope = step_out(source, unit, scope, address, outer);
        symbol->outer = outer;
        symbol = outer;
    }
}

/* The attribute may come from another unit, whose list of files then applies. */
static const char *file_of_definition(struct source *source, struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die other;
    if (!dwarf_attr_integrate(die, DW_AT_decl_file, &attribute))
        return "";
    if (attribute.cu == unit->tree.cu)
        return path_of(source, unit, number_of(die, DW_AT_decl_file));
    if (!dwarf_cu_die(attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL))
        return "";
    return full_path(source, &other, dwarf_decl_file(die));
}

void source_describe_function(struct source *source, uint64_t address, struct symbol *symbol)
{
    struct unit *unit = unit_at(source, address);
    if (!unit)
        return;
    struct scope *scope = ranges_find(&unit->scopes, address);
    while (scope && is_inlined(scope))
        scope = ranges_find_outer(&unit->scopes, &scope->range, address);
    if (scope) {
        describe_scope(source, unit, scope, symbol);
        symbol->file = file_of_definition(source, unit, &scope->die);
        symbol->line = (int)number_of(&scope->die, DW_AT_decl_line);
    }
    if (!symbol->file[0] || !symbol->line)
        describe_line(source, unit, address, symbol);
}

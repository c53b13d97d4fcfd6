#include "symbols/demangle.h"

#include "base/text.h"

#include <libiberty/demangle.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct name {
    struct name *older;
    char text[];
};

const char *names_format(struct names *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    struct name *name = length < 0 ? NULL : malloc(sizeof *name + (size_t)length + 1);
    if (!name)
        return "?";
    va_start(arguments, format);
    vsnprintf(name->text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    name->older = names->newest;
    names->newest = name;
    return name->text;
}

void names_free(struct names *names)
{
    while (names->newest) {
        struct name *name = names->newest;
        names->newest = name->older;
        free(name);
    }
}

/* Returns `text` itself if it is not mangled. */
static const char *demangle_cxx(struct names *names, const char *text)
{
    char *plain = cplus_demangle_v3(text, DMGL_PARAMS | DMGL_ANSI | DMGL_TYPES);
    const char *result = plain ? names_format(names, "%s", plain) : text;
    free(plain);
    return result;
}

static bool is_cxx_symbol(const char *text)
{
    return starts_with(text, "_Z");
}

/* gfortran writes "__module_MOD_procedure". Returns the place of "_MOD_", or NULL. */
static const char *fortran_separator(const char *text)
{
    return starts_with(text, "__") ? strstr(text + 2, "_MOD_") : NULL;
}

/* A leading dot is part of the name, as in clang's ".omp_outlined.". */
static int length_without_suffix(const char *text)
{
    return (int)strcspn(text, text[0] == '.' ? "@" : ".@");
}

const char *names_of_function(struct names *names, const char *symbol)
{
    const char *separator = fortran_separator(symbol);
    if (separator) {
        const char *module = symbol + 2, *procedure = separator + strlen("_MOD_");
        return names_format(names, "%.*s::%.*s", (int)(separator - module), module,
                            length_without_suffix(procedure), procedure);
    }
    int length = length_without_suffix(symbol);
    if (symbol[length])
        symbol = names_format(names, "%.*s", length, symbol);
    return is_cxx_symbol(symbol) ? demangle_cxx(names, symbol) : symbol;
}

const char *names_demangle(struct names *names, const char *text)
{
    text = names_format(names, "%s", text);
    if (is_cxx_symbol(text) || fortran_separator(text))
        return names_of_function(names, text);
    /* Only class types: "f" is a name far more often than it is float. */
    bool may_be_class = text[0] && (strchr("123456789NZ", text[0]) || starts_with(text, "St"));
    return may_be_class ? demangle_cxx(names, text) : text;
}

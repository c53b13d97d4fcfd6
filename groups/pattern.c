#include "groups/pattern.h"

#include "base/source_place.h"
#include "base/text.h"

#include <string.h>

struct wildcards {
    char any_text, any_byte;
    bool any_case;
};

static char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Only the latest wildcard ever has to take more, so no pattern takes exponential time. */
static bool matches(const char *pattern, const char *text, struct wildcards wild)
{
    const char *retry_pattern = NULL, *retry_text = NULL;
    while (*text) {
        if (*pattern == wild.any_text) {
            retry_pattern = ++pattern;
            retry_text = text;
        } else if (*pattern && (*pattern == *text || *pattern == wild.any_byte ||
                                (wild.any_case && lower(*pattern) == lower(*text)))) {
            pattern++, text++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            text = ++retry_text;
        } else {
            return false;
        }
    }
    while (*pattern == wild.any_text)
        pattern++;
    return !*pattern;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    for (char c; (c = lower(text[length])); length++)
        if (!((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || (unsigned char)c >= 0x80))
            break;
    return length;
}

static bool starts_with_one_of(const char *text, const char *list)
{
    return is_listed_n(text, word_length(text), list);
}

static size_t prefix_length(const char *text, const char *prefix)
{
    return starts_with(text, prefix) ? strlen(prefix) : 0;
}

/* Of what symbols have and sources do not. */
static size_t decoration_length(const char *text)
{
    return prefix_length(text, "(anonymous namespace)::") + prefix_length(text, "__cxx11::") +
           prefix_length(text, "[abi:cxx11]");
}

/* An operator's signs are no brackets, and the blank in "operator new" ends no return type. */
static size_t operator_length(const char *text)
{
    if (!starts_with_one_of(text, "operator"))
        return 0;
    size_t length = strlen("operator") + strspn(text + strlen("operator"), " ");
    length += prefix_length(text + length, "()");
    return length + strcspn(text + length, "(");
}

struct parts {
    const char *last_word; /* of those before the parameters */
    const char *open;      /* the parenthesis, or the text's end */
};

static struct parts find_parts(const char *text)
{
    struct parts parts = {text, text};
    for (size_t depth = 0; *parts.open;) {
        const char *at = parts.open;
        size_t skipped = decoration_length(at) + operator_length(at);
        skipped = skipped ? skipped : word_length(at);
        if (!skipped && !depth && *at == '(')
            break;
        parts.open += skipped ? skipped : 1;
        depth += *at == '<';
        depth -= depth && *at == '>';
        if (!depth && strchr(" \t*&", *at) && *parts.open && !strchr(" \t(", *parts.open))
            parts.last_word = parts.open;
    }
    return parts;
}

static const char *closing_parenthesis(const char *open)
{
    size_t depth = 0;
    for (; *open && (depth += (size_t)((*open == '(') - (*open == ')'))); open++)
        ;
    return open;
}

/* Copies the text without blanks and decorations, and returns the room after its NUL. */
static char *copy_plain(char *room, const char *text, const char *end)
{
    while (text < end) {
        size_t skipped = is_blank(*text) ? 1 : decoration_length(text);
        if (!skipped)
            *room++ = *text;
        text += skipped ? skipped : 1;
    }
    *room = '\0';
    return room + 1;
}

/* The same without the arguments of templates. */
static char *copy_generic(char *room, const char *name)
{
    size_t depth = 0;
    while (*name && !starts_with_one_of(name, "operator")) {
        size_t length = word_length(name);
        length = length ? length : 1;
        depth += *name == '<' && strchr(name, '>');
        if (!depth)
            room = mempcpy(room, name, length);
        depth -= depth && *name == '>';
        name += length;
    }
    return stpcpy(room, name) + 1;
}

/* Drops the words that the two sides place differently. In an entry, a typedef such as size_t
 * or std::string stands for any type, because symbols spell it out. */
static void copy_parameters(char *room, const char *text, const char *end, bool is_entry)
{
    char *start = room;
    while (text < end) {
        size_t length = word_length(text), skipped = is_blank(*text) ? 1 : decoration_length(text);
        if (!skipped &&
            starts_with_one_of(text, "const volatile struct class enum union restrict __restrict"))
            skipped = length;
        if (is_entry && !skipped &&
            ((length > 2 && prefix_length(text + length - 2, "_t")) ||
             starts_with_one_of(text, "string ostream istream"))) {
            while (room > start && !strchr(",(<", room[-1]))
                room--;
            *room++ = '#';
            skipped = length;
        }
        length = length ? length : 1;
        if (!skipped)
            room = mempcpy(room, text, length);
        text += skipped ? skipped : length;
    }
    *room = '\0';
    if (strcmp(start, "void") == 0)
        *start = '\0';
}

size_t signature_room(size_t length)
{
    return 3 * length + 4;
}

static struct signature make_signature(const char *text, char *room, bool is_entry)
{
    static const char types[] = "void bool char short int long unsigned signed float double const static";
    const char *location = source_place_of(text).name_end;
    const char *end = is_entry ? location : text + strlen(text);
    struct parts parts = find_parts(text);
    if (parts.open > location)
        parts = (struct parts){text, location};
    bool has_parameters = *parts.open == '(';
    /* "inner loop" is a timer's name, and "inner" no return type. */
    bool has_return_type = has_parameters || (is_entry && starts_with_one_of(text, types));
    /* A timer's type follows its name, as in "load void (int)". */
    bool has_type = !is_entry && has_parameters && parts.last_word > text && is_blank(parts.open[-1]);
    struct signature signature = {.whole = room};
    signature.name = room = copy_plain(room, text, end);
    room = has_type ? copy_plain(room, text, parts.last_word)
                    : copy_plain(room, has_return_type ? parts.last_word : text, parts.open);
    signature.generic_name = room;
    room = copy_generic(room, signature.name);
    if (has_parameters) {
        signature.parameters = room;
        copy_parameters(room, parts.open + 1, closing_parenthesis(parts.open), is_entry);
    }
    return signature;
}

struct signature signature_of_entry(const char *text, char *room)
{
    return make_signature(text, room, true);
}

struct signature signature_of_routine(const char *text, char *room)
{
    return make_signature(text, room, false);
}

bool routine_matches(const struct signature *entry, const struct signature *routine, bool is_fortran)
{
    struct wildcards wild = {.any_text = '#', .any_case = is_fortran};
    if (matches(entry->whole, routine->whole, wild))
        return true;
    bool compares_parameters = entry->parameters && routine->parameters;
    if (compares_parameters && !matches(entry->parameters, routine->parameters, wild))
        return false;
    /* "double #(int)" must not take every C function, whose types are unknown. */
    if (!compares_parameters && !entry->name[strspn(entry->name, "#")])
        return false;
    const char *colon = is_fortran ? strrchr(routine->name, ':') : NULL;
    return matches(entry->name, routine->name, wild) || matches(entry->name, routine->generic_name, wild) ||
           (colon && matches(entry->name, colon + 1, wild));
}

bool file_matches(const char *entry, const char *path)
{
    for (size_t dots; (dots = prefix_length(entry, "./") + prefix_length(entry, "../"));)
        entry += dots;
    while (!matches(entry, path, (struct wildcards){.any_text = '*', .any_byte = '?'})) {
        path = strchr(path, '/');
        if (!path)
            return false;
        path++;
    }
    return true;
}

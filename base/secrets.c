/* Finds where secrets begin and end. A search either stops within a bounded distance or hides what it has
 * passed, so the time is linear. */
#include "base/secrets.h"

#include "base/secrets/words.h"

#include <string.h>

struct text {
    const char *start, *end;
    bool has_arguments;
    const char *argument; /* where the present one begins; NULL if it is a shell's script, or not known */
};

/* Empty if there is no secret. */
struct span {
    const char *start, *end;
};

static char peek(const struct text *text, const char *at)
{
    return (char)(at < text->end ? *at : '\0');
}

static char before(const struct text *text, const char *at)
{
    return (char)(at > text->start ? at[-1] : '\0');
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_blank(char c)
{
    return is_one_of(c, " \t\r\n");
}

static bool is_in_name(char c)
{
    return secret_is_alphanumeric(c) || is_one_of(c, "_-.");
}

static bool has_at(const struct text *text, const char *at, const char *wanted)
{
    return (size_t)(text->end - at) >= strlen(wanted) && memcmp(at, wanted, strlen(wanted)) == 0;
}

static const char *skip(const struct text *text, const char *at, bool (*is_skipped)(char))
{
    while (at < text->end && is_skipped(*at))
        at++;
    return at;
}

static bool is_in_argument(char c)
{
    return c;
}

static bool is_in_word(char c)
{
    return c && !is_blank(c);
}

static bool is_quoting(char c)
{
    return is_one_of(c, "\\\"'");
}

static bool is_word(struct span word, const char *list)
{
    return secret_word_is(word.start, (size_t)(word.end - word.start), list);
}

/* Past blanks, and the end of one argument. */
static const char *next_word(const struct text *text, const char *at)
{
    at = skip(text, at, is_blank);
    return at + (at < text->end && !*at);
}

/* What stands between the quotes or brackets that open at `at`. JSON within a script has \" for a quote. */
static struct span quoted_value(const struct text *text, const char *at)
{
    bool is_escaped = *at == '\\';
    at += is_escaped;
    char closing = (char)(*at == '{' ? '}' : *at == '[' ? ']' : *at);
    struct span value = {at + 1, at + 1};
    for (char c; (c = peek(text, value.end)); value.end += c == '\\' && peek(text, value.end + 1) ? 2 : 1)
        if (is_escaped ? c == '\\' && peek(text, value.end + 1) == closing : c == closing)
            break;
    return value;
}

/* A value that is part of an argument: of a script, a query, a connection string or JSON. */
static struct span inner_value(const struct text *text, struct span name, const char *at)
{
    if (is_one_of(peek(text, at), "\"'{[") || has_at(text, at, "\\\""))
        return quoted_value(text, at);
    char opener = before(text, name.start);
    const char *stops = is_one_of(opener, "?&") ? "& \t\r\n"
                        : opener != ';'         ? " \t\r\n"
                        : text->argument        ? ";"
                                                : "; \t\r\n";
    struct span value = {at, at};
    for (char c; (c = peek(text, value.end)) && !is_one_of(c, stops);) {
        if (c == opener && is_one_of(c, "\"'") && !is_in_name(peek(text, value.end + 1)))
            break;
        bool is_quote = is_one_of(c, "\"'") && c != opener;
        value.end = is_quote ? quoted_value(text, value.end).end
                             : value.end + (c == '\\' && peek(text, value.end + 1));
        value.end += peek(text, value.end) != '\0';
    }
    return value;
}

static struct span value_at(const struct text *text, struct span name, const char *at)
{
    bool fills_argument = text->has_arguments && (name.start == text->argument || !before(text, at));
    return fills_argument ? (struct span){at, skip(text, at, is_in_argument)} : inner_value(text, name, at);
}

/* Where the value of `name=`, `name = ` or `"name": ` begins; else NULL. */
static const char *assigned_value(const struct text *text, struct span name)
{
    const char *quoted = skip(text, name.end, is_quoting), *sign = skip(text, quoted, is_blank);
    if (peek(text, sign) == '=')
        return sign == name.end ? sign + 1 : skip(text, sign + 1 + (peek(text, sign + 1) == '>'), is_blank);
    bool is_place = before(text, name.start) == '/' || has_at(text, sign, "://") || has_at(text, sign, "::");
    return peek(text, sign) == ':' && !is_place ? next_word(text, sign + 1) : NULL;
}

/* The same for `--name value`, and for the settings that some programs take with no dash. */
static const char *following_value(const struct text *text, struct span name)
{
    bool is_setting =
        before(text, name.start) != '/' &&
        (is_word(name, "password bearer") || memchr(name.start, '_', (size_t)(name.end - name.start)));
    bool is_listed = has_at(text, name.end, "\",") || has_at(text, name.end, "',"); /* ["--token", "x"] */
    if ((*name.start != '-' && !is_setting) ||
        (is_in_word(peek(text, name.end)) && !(is_listed && *name.start == '-')))
        return NULL;
    const char *at = next_word(text, name.end + (is_listed ? 2 : 0));
    return has_at(text, at, "--") ? NULL : at;
}

/* As curl's --user takes it. Two numbers are a user and a group. */
static struct span password_after_user(const struct text *text, struct span name, const char *at)
{
    const char *user = skip(text, at, is_quoting), *colon = user;
    while (is_in_name(peek(text, colon)) || peek(text, colon) == '@')
        colon++;
    if (peek(text, colon) != ':' || has_at(text, colon, "://") || skip(text, user, secret_is_digit) == colon)
        return (struct span){0};
    const char *end = value_at(text, name, at).end;
    return (struct span){colon + 1, end > colon ? end : skip(text, colon, is_in_word)};
}

static struct span named_secret(const struct text *text, struct span name)
{
    const char *assigned = assigned_value(text, name),
               *at = assigned ? assigned : following_value(text, name);
    if (!at)
        return (struct span){0};
    if (is_word(name, "-u --user --proxy-user"))
        return password_after_user(text, name, at);
    enum secrecy secrecy = secret_name_says(name.start, (size_t)(name.end - name.start), assigned);
    if (!secrecy)
        return (struct span){0};
    struct text glance = *text;
    glance.end = text->end - at > SECRET_GLANCE ? at + SECRET_GLANCE : text->end;
    struct span scheme = {at, skip(&glance, at, is_in_name)}, value = value_at(&glance, name, at);
    if (!secret_value_fits(secrecy, value.start, (size_t)(value.end - value.start)))
        return (struct span){0};
    bool is_header = assigned && *name.start != '-' && !is_in_word(peek(text, scheme.end));
    if (is_header && is_word(scheme, "bearer basic token digest negotiate apikey"))
        at = next_word(text, scheme.end);
    return value_at(text, name, at);
}

/* `at` follows "://". People leave a password's / and @ unescaped, so it reaches to the last @. */
static struct span url_secret(const struct text *text, const char *at)
{
    const char *colon = NULL, *sign = NULL;
    for (const char *next = at; is_in_word(peek(text, next)) && !has_at(text, next, "://"); next++) {
        const char *port_end = !colon && *next == ':' ? skip(text, next + 1, secret_is_digit) : NULL;
        bool is_port = port_end && port_end > next + 1 && peek(text, port_end) == '/';
        if (is_port || *next == '"' || (is_one_of(*next, "/?") && (!colon || (sign && sign < colon))))
            break;
        if (port_end)
            colon = next;
        else if (*next == '@' &&
                 !is_word((struct span){next + 1, skip(text, next + 1, is_in_name)}, "sha256"))
            sign = next;
    }
    if (sign && colon && colon < sign)
        return (struct span){colon + 1, sign};
    enum { LONGEST_USER = 19 }; /* a longer one is a token */
    return sign && sign - at > LONGEST_USER ? (struct span){at, sign} : (struct span){0};
}

/* A key in PEM's form. */
static struct span armoured_secret(const struct text *text, const char *start)
{
    const char *end = start;
    for (int rules = 0; rules < 4 && peek(text, end);) {
        bool is_rule = has_at(text, end, "-----");
        rules += is_rule;
        end += is_rule ? strlen("-----") : 1;
    }
    return (struct span){start, end};
}

/* The secret that the word is, or announces. */
static struct span secret_at(const struct text *text, struct span word)
{
    if (is_word(word, "-----begin"))
        return armoured_secret(text, word.start);
    if (secret_is_token(word.start, (size_t)(word.end - word.start)))
        return word;
    return has_at(text, word.end, "://") ? url_secret(text, word.end + strlen("://"))
                                         : named_secret(text, word);
}

struct copy {
    char *bytes;
    size_t size, length;
};

static void append(struct copy *copy, const char *start, const char *end)
{
    for (; start < end; start++, copy->length++)
        if (copy->length + 1 < copy->size)
            copy->bytes[copy->length] = (char)(*start ? *start : ' ');
}

size_t secrets_hide(char *result, size_t size, const char *start, size_t length)
{
    bool has_arguments = memchr(start, '\0', length);
    struct text text = {start, start + length - (length && !start[length - 1]), has_arguments,
                        has_arguments ? start : NULL};
    struct copy copy = {result, size, 0};
    const char *copied = start, *argument = start;
    for (const char *at = start; at < text.end;) {
        struct span word = {at, skip(&text, at, is_in_name)};
        struct span secret = word.end > at ? secret_at(&text, word) : (struct span){0};
        const char *next = word.end > at ? word.end : at + 1;
        if (secret.start != secret.end) {
            static const char mask[] = SECRET_MASK;
            append(&copy, copied, secret.start);
            append(&copy, mask, mask + strlen(mask));
            next = copied = secret.end;
        } else if (!*at) {
            text.argument = is_word((struct span){argument, at}, "-c -lc -ec -xc") ? NULL : next;
            argument = next;
        }
        at = next;
    }
    append(&copy, copied, text.end);
    if (size)
        result[copy.length < size ? copy.length : size - 1] = '\0';
    return copy.length;
}

bool secrets_is_pair(const char *key, const char *value)
{
    return secret_value_fits(secret_name_says(key, strlen(key), true), value, strlen(value));
}

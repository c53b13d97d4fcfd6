#include "views/output/json.h"

#include <glib.h>
#include <math.h>

/* DEL and the C1 controls are valid in JSON, but a terminal would act on them. */
static void put_escaped(const struct json *json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '"' || c == '\\') {
            putc_unlocked('\\', json->file);
            putc_unlocked(*at, json->file);
        } else if (g_unichar_iscntrl(c) || (c == '<' && json->style == JSON_IN_PAGE)) {
            fprintf(json->file, "\\u%04x", c);
        } else {
            fwrite_unlocked(at, 1, g_utf8_next_char(at) - at, json->file);
        }
    }
}

/* Most text is plain to its end, and so needs no copy. */
static void put_string(const struct json *json, const char *text)
{
    FILE *file = json->file;
    int also_escaped = json->style == JSON_IN_PAGE ? '<' : '"';
    putc_unlocked('"', file);
    for (; *text >= ' ' && *text <= '~' && *text != '"' && *text != '\\' && *text != also_escaped; text++)
        putc_unlocked(*text, file);
    if (*text)
        put_escaped(json, text);
    putc_unlocked('"', file);
}

static void begin_value(struct json *json, const char *key, bool is_row)
{
    bool spaced = json->style == JSON_LINES;
    if (json->has_sibling)
        putc_unlocked(',', json->file);
    if (spaced && (json->depth == 1 || is_row))
        fputs_unlocked(is_row ? "\n  " : "\n", json->file);
    else if (spaced && json->has_sibling)
        putc_unlocked(' ', json->file);
    json->has_rows |= spaced && is_row;
    json->has_sibling = true;
    if (!key)
        return;
    put_string(json, key);
    putc_unlocked(':', json->file);
    if (spaced)
        putc_unlocked(' ', json->file);
}

static void begin(struct json *json, const char *key, char bracket)
{
    if (!json)
        return;
    begin_value(json, key, json->depth == 2 && !key && bracket == '{');
    putc_unlocked(bracket, json->file);
    json->depth++;
    json->has_sibling = false;
}

static void end(struct json *json, char bracket)
{
    if (!json)
        return;
    json->depth--;
    if (json->style == JSON_LINES && (json->depth == 0 || (json->depth == 1 && json->has_rows)))
        putc_unlocked('\n', json->file);
    json->has_rows &= json->depth > 1;
    putc_unlocked(bracket, json->file);
    json->has_sibling = true;
}

void json_begin_object(struct json *json, const char *key)
{
    begin(json, key, '{');
}

void json_end_object(struct json *json)
{
    end(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
    begin(json, key, '[');
}

void json_end_array(struct json *json)
{
    end(json, ']');
}

void json_literal(struct json *json, const char *key, const char *literal)
{
    if (!json)
        return;
    begin_value(json, key, false);
    for (FILE *file = json->file; *literal; literal++)
        putc_unlocked(*literal, file);
}

void json_null(struct json *json, const char *key)
{
    json_literal(json, key, "null");
}

void json_flag(struct json *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_text(struct json *json, const char *key, const char *text)
{
    if (json && text) {
        begin_value(json, key, false);
        put_string(json, text);
    } else {
        json_null(json, key);
    }
}

void json_count(struct json *json, const char *key, uint64_t value)
{
    char digits[24], *first = &digits[sizeof digits - 1];
    *first = '\0';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    json_literal(json, key, first);
}

void json_number(struct json *json, const char *key, double value)
{
    bool is_whole = fabs(value) < 0x1p53 && value == floor(value);
    if (!json || !isfinite(value)) {
        json_null(json, key);
    } else if (is_whole && value >= 0) {
        json_count(json, key, (uint64_t)value);
    } else {
        begin_value(json, key, false);
        fprintf(json->file, "%.*g", is_whole ? 16 : json->style == JSON_IN_PAGE ? 6 : 15, value);
    }
}

void json_seconds(struct json *json, const char *key, double microseconds)
{
    json_number(json, key, microseconds / 1e6);
}

void json_numbers(struct json *json, const char *key, const double *values, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, values[i]);
    json_end_array(json);
}

void json_write_text(FILE *file, const char *text)
{
    json_text(&(struct json){.file = file, .style = JSON_COMPACT}, NULL, text);
}

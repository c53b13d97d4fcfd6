#include "reader/support/readable.h"

#include "base/ranges.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static bool acts_on_terminal(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    bool reorders = c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
                    (c >= 0x2066 && c <= 0x2069);
    return reorders || type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_printable(const char *text)
{
    GString *safe = g_string_sized_new(strlen(text));
    while (*text) {
        unsigned char byte = *text;
        gunichar c = byte < 0x80 ? byte : g_utf8_get_char_validated(text, -1);
        bool stray = c >= (gunichar)-2;
        const char *next = stray ? text + 1 : g_utf8_next_char(text);
        if (g_ascii_isprint(byte))
            g_string_append_c(safe, byte);
        else if (c == '\n' || c == '\t' || c == '\r')
            g_string_append(safe, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        else if (stray || byte < 0x80)
            g_string_append_printf(safe, "\\x%02x", byte);
        else if (acts_on_terminal(c))
            g_string_append_printf(safe, "\\u%04x", c);
        else
            g_string_append_len(safe, text, next - text);
        text = next;
    }
    return g_string_free(safe, FALSE);
}

static int character_width(const char *at)
{
    if ((unsigned char)*at < 0x80)
        return 1;
    gunichar c = g_utf8_get_char(at);
    return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

int text_width(const char *printable)
{
    int width = 0;
    for (; *printable; printable = g_utf8_next_char(printable))
        width += character_width(printable);
    return width;
}

char *text_cut(const char *text, int width)
{
    char *whole = text_printable(text);
    if (text_width(whole) <= width)
        return whole;
    int room = MAX(width - 3, 0), tail_room = room / 3, head_room = room - tail_room;
    const char *head = whole, *tail = whole + strlen(whole);
    while ((head_room -= character_width(head)) >= 0)
        head = g_utf8_next_char(head);
    while ((tail_room -= character_width(g_utf8_prev_char(tail))) >= 0)
        tail = g_utf8_prev_char(tail);
    char *cut = g_strdup_printf("%.*s%.*s%s", (int)(head - whole), whole, CLAMP(width, 0, 3), "...", tail);
    g_free(whole);
    return cut;
}

size_t text_line_length(const char *text, int room)
{
    const char *at = text, *blank = NULL;
    for (; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text && !(blank && g_ascii_isdigit(at[-1])))
            blank = at;
        room -= 1 + g_unichar_iswide(g_utf8_get_char(at));
        if (room < 0 && at > text)
            return (blank ? blank : at) - text;
    }
    return at - text;
}

const char *text_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

G_GNUC_PRINTF(1, 2) static struct phrase phrase(const char *format, ...)
{
    struct phrase made;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static struct phrase three_digits(double value, const char *unit)
{
    double size = fabs(value);
    return phrase("%.*f%s", size < 9.995 ? 2 : size < 99.95 ? 1 : 0, value, unit);
}

struct phrase text_time(double microseconds)
{
    double size = fabs(microseconds), seconds = round(size / 1e6), minutes = round(size / 6e7);
    const char *sign = microseconds < 0 ? "-" : "";
    if (size == 0)
        return phrase("0 s");
    if (size < 0.9995)
        return phrase("%.0f ns", microseconds * 1e3);
    if (size < 999.5)
        return three_digits(microseconds, " us");
    if (size < 999.5e3)
        return three_digits(microseconds / 1e3, " ms");
    if (seconds < 600)
        return three_digits(microseconds / 1e6, " s");
    if (seconds < 3600)
        return phrase("%s%.0fm %02.0fs", sign, floor(seconds / 60), fmod(seconds, 60));
    if (seconds < 3600e6)
        return phrase("%s%.0fh %02.0fm", sign, floor(minutes / 60), fmod(minutes, 60));
    return phrase("%.3g s", microseconds / 1e6);
}

static struct phrase scaled(double value, double step, const char *const units[static 6])
{
    for (int unit = 0; unit < 6; unit++) {
        value /= step;
        if (fabs(value) < 999.5)
            return three_digits(value, units[unit]);
    }
    return phrase("%.3g%s", value, units[5]);
}

struct phrase text_bytes(double bytes)
{
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return fabs(bytes) < 1023.5 ? phrase("%.0f B", bytes) : scaled(bytes, 1024, units);
}

struct phrase text_number(double value)
{
    static const char *const units[] = {" k", " M", " G", " T", " P", " E"};
    return fabs(value) < 999.5 ? phrase("%.3g", value) : scaled(value, 1000, units);
}

struct phrase text_count(uint64_t count)
{
    if (count < 1000)
        return phrase("%" PRIu64, count);
    return phrase("%s,%03" PRIu64, text_count(count / 1000).text, count % 1000);
}

struct phrase text_share(double share)
{
    return phrase("%.1f%%", share * 100);
}

struct phrase text_percent(double share)
{
    return phrase("%.*f%%", share != 0 && fabs(share) < 0.0095, share * 100);
}

struct phrase text_counted(uint64_t count, const char *noun)
{
    const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";
    return phrase("%s %s%s", text_count(count).text, noun, count == 1 ? "" : plural);
}

struct phrase text_numbered(const char *noun, const uint32_t *numbers, size_t count)
{
    enum { FEW = 6 };
    char list[FEW * RANGE_ROOM];
    struct range_writer writer = {
        .text = list, .size = sizeof list, .separator = ", ", .most = count <= FEW ? FEW : 3};
    for (size_t i = 0; i < count; i++)
        range_writer_add(&writer, numbers[i], numbers[i]);
    range_writer_end(&writer);
    struct phrase more =
        writer.left_out ? phrase(" and %s more", text_count(writer.left_out).text) : (struct phrase){""};
    const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";
    return phrase("%s%s %s%s", noun, count == 1 ? "" : plural, list, more.text);
}

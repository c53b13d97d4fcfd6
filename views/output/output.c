#include "views/output/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PIPE_WIDTH = 120, LEAST_WIDTH = 20, WIDEST_PROSE = 120 };

/* Open MPI gives its ranks a terminal, wherever their output goes. */
static bool is_terminal(FILE *file)
{
    return isatty(fileno(file)) && !getenv("OMPI_COMM_WORLD_SIZE");
}

static int width_of(FILE *file)
{
    const char *columns = getenv("COLUMNS");
    guint64 wanted;
    struct winsize window;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, 1 << 20, &wanted, NULL))
        return MAX((int)wanted, LEAST_WIDTH);
    if (is_terminal(file) && ioctl(fileno(file), TIOCGWINSZ, &window) == 0 && window.ws_col)
        return MAX(window.ws_col, LEAST_WIDTH);
    return PIPE_WIDTH;
}

struct output output_open(FILE *file, enum output_format format)
{
    const char *no_colour = getenv("NO_COLOR");
    return (struct output){
        .file = file,
        .format = format,
        .width = width_of(file),
        .colour = format == OUTPUT_TEXT && is_terminal(file) && !(no_colour && *no_colour) &&
                  g_strcmp0(getenv("TERM"), "dumb") != 0,
        .unicode = g_get_charset(NULL),
    };
}

bool output_close(struct output *out, GError **error)
{
    if (out->format == OUTPUT_JSON) {
        json_end_object(output_json(out));
        fputc('\n', out->file);
    }
    if (fflush(out->file) != 0 || ferror(out->file)) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write the output: %s",
                    g_strerror(errno));
        return false;
    }
    if (out->format == OUTPUT_CSV && out->table_key && !out->started) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "there is no table '%s' here; tables go by their keys in --json", out->table_key);
        return false;
    }
    return true;
}

void output_styled(struct output *out, enum style style, const char *printable)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_DIM] = "2",    [STYLE_GOOD] = "32",
        [STYLE_WARNING] = "33", [STYLE_BAD] = "1;31",
    };
    if (out->format != OUTPUT_TEXT)
        return;
    if (out->colour && style != STYLE_PLAIN && *printable)
        fprintf(out->file, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, out->file);
    out->started = true;
}

G_GNUC_PRINTF(4, 0)
static void wrap(struct output *out, enum style style, int indent, const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = text_printable(raw);
    const char *rest = printable;
    do {
        size_t length = text_line_length(rest, MIN(out->width, WIDEST_PROSE) - indent);
        g_autofree char *line = g_strndup(rest, length);
        fprintf(out->file, "%*s", rest == printable ? 0 : indent, "");
        output_styled(out, style, line);
        fputc('\n', out->file);
        rest += length + strspn(rest + length, " ");
    } while (*rest);
}

void output_heading(struct output *out, const char *format, ...)
{
    if (out->format != OUTPUT_TEXT)
        return;
    if (out->started)
        fputc('\n', out->file);
    va_list arguments;
    va_start(arguments, format);
    wrap(out, STYLE_BOLD, 0, format, arguments);
    va_end(arguments);
}

void output_line(struct output *out, enum style style, const char *format, ...)
{
    if (out->format != OUTPUT_TEXT)
        return;
    va_list arguments;
    va_start(arguments, format);
    wrap(out, style, 0, format, arguments);
    va_end(arguments);
}

void output_item(struct output *out, enum style style, const char *label, const char *format, ...)
{
    if (out->format != OUTPUT_TEXT)
        return;
    g_autofree char *printable = text_printable(label);
    output_styled(out, style, printable);
    va_list arguments;
    va_start(arguments, format);
    wrap(out, STYLE_PLAIN, text_width(printable), format, arguments);
    va_end(arguments);
}

struct json *output_json(struct output *out)
{
    if (out->format != OUTPUT_JSON)
        return NULL;
    if (!out->started) {
        out->started = true;
        out->json = (struct json){.file = out->file, .style = JSON_LINES};
        json_begin_object(&out->json, NULL);
        json_count(&out->json, "version", JSON_VERSION);
    }
    return &out->json;
}

void output_main_table(struct output *out, const char *key)
{
    if (!out->table_key)
        out->table_key = key;
}

bool output_claim_table(struct output *out, const char *key)
{
    if (!key || out->started || (out->table_key && strcmp(key, out->table_key) != 0))
        return false;
    out->started = true;
    return true;
}

size_t output_usual_rows(const struct output *out, size_t rows)
{
    return out->format == OUTPUT_TEXT ? rows : 0;
}

/* Most text needs no escapes, and so no copy. */
static bool is_plain(const char *text)
{
    while (g_ascii_isprint(*text))
        text++;
    return !*text;
}

void csv_write_text(FILE *file, const char *text)
{
    g_autofree char *escaped = is_plain(text) ? NULL : text_printable(text);
    const char *printable = escaped ? escaped : text;
    char first = printable[strspn(printable, " ")];
    bool formula = first && strchr("=+-@", first), quoted = strpbrk(printable, ",;\"");
    if (quoted)
        fputc('"', file);
    if (formula)
        fputc('\'', file);
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            fputc_unlocked('"', file);
        fputc_unlocked(*at, file);
    }
    if (quoted)
        fputc('"', file);
}

/* Parses TAU's profile.N.C.T in place. */
#include "reader/tau/sheet.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define GROUP_FIELD " GROUP=\""

static const char GARBLED[] = "is garbled";

struct parser {
    struct sheet *sheet;
    char *next, *end;
    struct span line; /* without its trailing blanks, and with a NUL after it */
    size_t line_number;
    bool line_is_whole; /* it ended in a line break */
};

static bool is_blank(char character)
{
    return character == ' ' || character == '\r' || character == '\t';
}

/* Skips blank lines. */
static bool next_line(struct parser *parser)
{
    while (parser->next < parser->end) {
        char *start = parser->next, *end = memchr(start, '\n', (size_t)(parser->end - start));
        parser->line_number++;
        parser->line_is_whole = end;
        parser->next = end ? end + 1 : (end = parser->end);
        while (end > start && is_blank(end[-1]))
            end--;
        while (start < end && is_blank(*start))
            start++;
        *end = '\0';
        parser->line = (struct span){start, end};
        if (start < end)
            return true;
    }
    return false;
}

static const char *at_line(const struct parser *parser, const char *fault)
{
    if (!parser->line_is_whole && fault == GARBLED)
        return FAULT_CUT_SHORT;
    return fault_printf("%s (line %zu)", fault, parser->line_number);
}

/* Reads a line like "3 userevents". Returns the word, or NULL. */
static char *counted_word(const struct parser *parser, const char *word, uint64_t *count)
{
    char *rest;
    if (!g_ascii_isdigit(*parser->line.start))
        return NULL;
    *count = g_ascii_strtoull(parser->line.start, &rest, 10);
    rest += strspn(rest, " \t");
    return g_ascii_strncasecmp(rest, word, strlen(word)) == 0 ? rest : NULL;
}

static const char *parse_head(struct parser *parser, uint64_t *row_count)
{
    struct sheet *sheet = parser->sheet;
    sheet_reset(sheet);
    if (g_str_has_prefix(parser->next, BYTE_ORDER_MARK))
        parser->next += strlen(BYTE_ORDER_MARK);
    if (!next_line(parser))
        return "is empty";
    char *heading = counted_word(parser, SHEET_HEADING, row_count);
    if (!heading)
        return "is not a TAU profile";
    if (*row_count > IMAGE_MAX_TIMERS)
        return "declares more timers than the limit of 16,777,216";
    sheet->heading = heading;
    sheet->metric = g_str_has_prefix(heading, SHEET_METRIC_HEADING) ? heading + strlen(SHEET_METRIC_HEADING)
                    : sheet_holds_times(sheet)                      ? "TIME"
                                                                    : "COUNTS";
    if (!next_line(parser))
        return FAULT_CUT_SHORT;
    if (*parser->line.start != '#')
        return at_line(parser, GARBLED);
    char *metadata = strchr(parser->line.start, '<');
    sheet->metadata = (struct span){metadata ? metadata : parser->line.end, parser->line.end};
    static const char squares[] = "SumExclSqr";
    sheet->has_squares = memmem(parser->line.start, (size_t)(sheet->metadata.start - parser->line.start),
                                squares, strlen(squares));
    return NULL;
}

static char *last_quote(char *start, char *end)
{
    return memrchr(start, '"', (size_t)(end - start));
}

/* Names are not escaped, so a name ends at the last quote before the numbers, which it returns. */
static char *take_name(struct span line, struct profile_string *name)
{
    char *quote = *line.start == '"' && line.end > line.start ? last_quote(line.start + 1, line.end) : NULL;
    if (!quote)
        return NULL;
    *quote = '\0';
    *name = (struct profile_string){line.start + 1, (size_t)(quote - line.start - 1)};
    return quote + 1;
}

static const char *take_group(struct span *line)
{
    const size_t field = strlen(GROUP_FIELD);
    char *quote = line->end[-1] == '"' ? last_quote(line->start, line->end - 1) : NULL;
    if (!quote || (size_t)(quote - line->start) < field || memcmp(quote + 1 - field, GROUP_FIELD, field) != 0)
        return "";
    line->end[-1] = '\0';
    line->end = quote + 1 - field;
    *line->end = '\0';
    return quote + 1;
}

static const char *parse_row(struct parser *parser)
{
    struct span line = parser->line;
    struct sheet_row row = {.group = take_group(&line)};
    double listed_calls;
    char *at = take_name(line, &row.name);
    if (!at || !sheet_take_number(&at, &row.calls) || !sheet_take_number(&at, &row.child_calls) ||
        !sheet_take_number(&at, &row.exclusive) || !sheet_take_number(&at, &row.inclusive) ||
        (parser->sheet->has_squares && !sheet_take_number(&at, &row.squares)) ||
        !sheet_take_number(&at, &listed_calls) || *at)
        return GARBLED;
    /* The oldest files give each call a line of its own. */
    for (uint64_t listed = 0; (double)listed < listed_calls; listed++)
        if (!next_line(parser) || *parser->line.start == '"')
            return GARBLED;
    return sheet_add_row(parser->sheet, &row);
}

static const char *parse_event(struct parser *parser)
{
    struct sheet_event event;
    char *at = take_name(parser->line, &event.name);
    if (!at || !sheet_take_event_numbers(&at, &event) || *at)
        return GARBLED;
    const char *fault = sheet_add_event(parser->sheet, &event);
    if (!parser->line_is_whole)
        parser->sheet->doubt = "does not end in a line break, so its last number may be cut short";
    return fault;
}

static bool next_uncommented_line(struct parser *parser)
{
    while (next_line(parser))
        if (*parser->line.start != '#')
            return true;
    return false;
}

static const char *false_count(uint64_t declared, const char *what, const char *comparison)
{
    return fault_printf("declares %" G_GUINT64_FORMAT " %s, but holds %s", declared, what, comparison);
}

static const char *parse_rows(struct parser *parser, uint64_t count)
{
    uint64_t aggregates;
    for (uint64_t i = 0; i < count; i++) {
        if (!next_line(parser))
            return FAULT_CUT_SHORT;
        if (counted_word(parser, "aggregates", &aggregates))
            return false_count(count, "timers", "fewer");
        const char *fault = parse_row(parser);
        if (fault)
            return at_line(parser, fault);
    }
    if (!next_uncommented_line(parser))
        return FAULT_CUT_SHORT;
    if (*parser->line.start == '"')
        return false_count(count, "timers", "more");
    if (!counted_word(parser, "aggregates", &aggregates))
        return at_line(parser, GARBLED);
    return aggregates ? "holds aggregates, which only TAU's pC++ support wrote" : NULL;
}

static const char *parse_events(struct parser *parser)
{
    uint64_t count;
    if (!next_uncommented_line(parser))
        return NULL;
    if (!counted_word(parser, "userevents", &count))
        return at_line(parser, GARBLED);
    for (uint64_t i = 0; i < count; i++) {
        if (!next_uncommented_line(parser))
            return FAULT_CUT_SHORT;
        const char *fault = parse_event(parser);
        if (fault)
            return at_line(parser, fault);
    }
    if (!next_uncommented_line(parser))
        return NULL;
    return *parser->line.start == '"' ? false_count(count, "events", "more") : at_line(parser, GARBLED);
}

static struct parser parser_of(struct sheet *sheet)
{
    return (struct parser){
        .sheet = sheet, .next = sheet->text.bytes, .end = sheet->text.bytes + sheet->text.size};
}

static const char *check_bytes(const struct buffer *text)
{
    return memchr(text->bytes, '\0', text->size) ? "is garbled: it holds binary data" : NULL;
}

const char *tau_text_parse_head(struct sheet *sheet)
{
    const char *binary = check_bytes(&sheet->text);
    struct parser parser = parser_of(sheet);
    uint64_t row_count;
    const char *fault = parse_head(&parser, &row_count);
    return fault ? fault : binary;
}

const char *tau_text_parse(struct sheet *sheet)
{
    struct parser parser = parser_of(sheet);
    uint64_t row_count = 0;
    const char *fault = check_bytes(&sheet->text);
    if (!fault)
        fault = parse_head(&parser, &row_count);
    if (!fault)
        fault = parse_rows(&parser, row_count);
    return fault ? fault : parse_events(&parser);
}

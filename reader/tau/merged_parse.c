/* Parses the parts of tauprofile.xml in place. */
#include "reader/tau/merged.h"

#include "reader/support/copy.h"
#include "reader/support/intern.h"

static const char GARBLED[] = "has a garbled thread";

enum defined { METRICS, TIMERS, EVENTS, DEFINED_SORTS };

struct definition {
    struct profile_string name;
    const char *group;
};

struct xml_definitions {
    struct buffer text;
    GHashTable *by_id[DEFINED_SORTS];
    struct definition *latest; /* whose element is open */
};

struct parser {
    const struct xml_definitions *shared;
    struct xml_definitions *own;
    struct sheet *sheets;
    uint32_t metric_count;
    struct span metadata;
};

static struct xml_definitions *new_definitions(void)
{
    struct xml_definitions *definitions = g_new0(struct xml_definitions, 1);
    for (int sort = 0; sort < DEFINED_SORTS; sort++)
        definitions->by_id[sort] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return definitions;
}

void merged_free_definitions(struct xml_definitions *definitions)
{
    for (int sort = 0; sort < DEFINED_SORTS; sort++)
        g_hash_table_unref(definitions->by_id[sort]);
    buffer_free(&definitions->text);
    g_free(definitions);
}

static void read_definition(struct xml_definitions *definitions, const struct xml_tag *tag, struct span *rest)
{
    static const char *const elements[DEFINED_SORTS] = {"metric", "event", "userevent"};
    struct definition *latest = definitions->latest;
    const char *text;
    uint32_t id;
    if (latest && xml_tag_is(tag, "name") && (text = xml_take_text(rest)))
        latest->name = (struct profile_string){text, strlen(text)};
    else if (latest && xml_tag_is(tag, "group") && (text = xml_take_text(rest)))
        latest->group = text;
    else if (xml_tag_is(tag, "/definitions") || xml_tag_is(tag, "metadata"))
        definitions->latest = NULL;
    for (int sort = 0; sort < DEFINED_SORTS; sort++) {
        if (xml_tag_is(tag, elements[sort]) && xml_number_attribute(tag, "id", UINT32_MAX, &id)) {
            definitions->latest = copy_bytes(&(struct definition){{"", 0}, ""}, sizeof *latest);
            g_hash_table_insert(definitions->by_id[sort], GUINT_TO_POINTER(id), definitions->latest);
        }
    }
}

struct xml_definitions *merged_define(struct buffer text)
{
    struct xml_definitions *definitions = new_definitions();
    definitions->text = text;
    if (text.size) {
        struct span rest = {text.bytes, text.bytes + text.size};
        for (struct xml_tag tag; xml_next_tag(&rest, &tag);)
            read_definition(definitions, &tag, &rest);
    }
    return definitions;
}

static const struct definition *take_defined(const struct parser *parser, enum defined sort, char **text)
{
    double id;
    if (!sheet_take_number(text, &id) || !(id >= 0 && id <= UINT32_MAX))
        return NULL;
    void *key = GUINT_TO_POINTER((uint32_t)id);
    const struct definition *own = g_hash_table_lookup(parser->own->by_id[sort], key);
    return own ? own : g_hash_table_lookup(parser->shared->by_id[sort], key);
}

static bool has_more(char **text)
{
    while (g_ascii_isspace(**text))
        ++*text;
    return **text;
}

static const char *begin_sheets(struct parser *parser, struct span ids)
{
    g_autofree char *list = g_strndup(ids.start, (size_t)(ids.end - ids.start));
    parser->metric_count = 0;
    for (char *at = list; has_more(&at); parser->metric_count++) {
        const struct definition *metric = take_defined(parser, METRICS, &at);
        if (!metric || parser->metric_count == MOST_METRICS)
            return metric ? "has more metrics than the limit of 26" : GARBLED;
        struct sheet *sheet = &parser->sheets[parser->metric_count];
        g_autofree char *heading = g_strconcat(SHEET_METRIC_HEADING, metric->name.text, NULL);
        sheet_reset(sheet);
        sheet->heading = intern(heading);
        sheet->metric = metric->name.text;
    }
    return parser->metric_count ? NULL : GARBLED;
}

static const char *parse_rows(struct parser *parser, char *at)
{
    const char *fault = NULL;
    while (!fault && has_more(&at)) {
        const struct definition *timer = take_defined(parser, TIMERS, &at);
        if (!timer)
            return GARBLED;
        struct sheet_row row = {.name = timer->name, .group = timer->group};
        if (!sheet_take_number(&at, &row.calls) || !sheet_take_number(&at, &row.child_calls))
            return GARBLED;
        for (uint32_t metric = 0; metric < parser->metric_count && !fault; metric++)
            fault = sheet_take_number(&at, &row.exclusive) && sheet_take_number(&at, &row.inclusive)
                        ? sheet_add_row(&parser->sheets[metric], &row)
                        : GARBLED;
    }
    return fault;
}

static const char *parse_events(struct parser *parser, char *at)
{
    const char *fault = NULL;
    while (!fault && has_more(&at)) {
        const struct definition *defined = take_defined(parser, EVENTS, &at);
        struct sheet_event event;
        if (!defined || !sheet_take_event_numbers(&at, &event))
            return GARBLED;
        event.name = defined->name;
        for (uint32_t metric = 0; metric < parser->metric_count && !fault; metric++)
            fault = sheet_add_event(&parser->sheets[metric], &event);
    }
    return fault;
}

static const char *parse_tag(struct parser *parser, const struct xml_tag *tag, struct span *rest)
{
    if (xml_tag_is(tag, "interval_data")) {
        const char *fault = begin_sheets(parser, xml_attribute(tag, "metrics"));
        char *rows = xml_take_text(rest);
        return fault ? fault : rows ? parse_rows(parser, rows) : GARBLED;
    }
    if (xml_tag_is(tag, "atomic_data")) {
        char *events = xml_take_text(rest);
        return events ? parse_events(parser, events) : GARBLED;
    }
    if (xml_tag_is(tag, "metadata"))
        parser->metadata = (struct span){rest->start, rest->start};
    else if (xml_tag_is(tag, "/metadata"))
        parser->metadata.end = tag->start;
    read_definition(parser->own, tag, rest);
    return NULL;
}

const char *merged_parse(const struct xml_definitions *shared, struct sheet *sheets, uint32_t *metric_count)
{
    struct span rest = {sheets->text.bytes, sheets->text.bytes + sheets->text.size};
    struct parser parser = {shared, new_definitions(), sheets, 0, {rest.start, rest.start}};
    const char *fault = NULL;
    for (struct xml_tag tag; !fault && xml_next_tag(&rest, &tag);)
        fault = parse_tag(&parser, &tag, &rest);
    merged_free_definitions(parser.own);
    sheets->metadata = parser.metadata;
    *metric_count = parser.metric_count;
    return fault ? fault : parser.metric_count ? NULL : GARBLED;
}

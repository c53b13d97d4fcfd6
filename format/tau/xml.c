#include "format/tau/xml.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A timer or an event, numbered across all threads. */
struct definition {
    const char *name, *group;
    size_t length, id;
    struct definition *next;
    size_t thread, slot; /* the last thread that had it, and its line there */
};

struct definitions {
    void *by_name;
    struct definition *first, *last;
};

struct tau_xml {
    FILE *file;
    /* The definitions come first in the file, so the threads wait here until all are known. */
    FILE *threads;
    char *threads_in_memory, *metrics;
    size_t threads_size, metrics_size, thread_count;
    struct definitions timers, events;
    locale_t plain;
    int error;
};

static void fail(struct tau_xml *xml, int error)
{
    if (!xml->error)
        xml->error = error ? error : EIO;
}

static int compare_definitions(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    if (a->length != b->length)
        return COMPARE(a->length, b->length);
    return memcmp(a->name, b->name, a->length);
}

/* As in TAU's merged files, names have no trailing blanks. */
static struct definition *define(struct definitions *known, const char *name, const char *group)
{
    struct definition wanted = {.name = name, .length = strlen(name)};
    while (wanted.length && name[wanted.length - 1] == ' ')
        wanted.length--;
    struct definition **found = tfind(&wanted, &known->by_name, compare_definitions);
    if (found)
        return *found;

    size_t group_size = strlen(group) + 1;
    struct definition *new = calloc(1, sizeof *new + wanted.length + 1 + group_size);
    if (!new)
        return NULL;
    char *text = (char *)(new + 1);
    new->name = memcpy(text, name, wanted.length);
    new->group = memcpy(text + wanted.length + 1, group, group_size);
    new->length = wanted.length;
    if (!tsearch(new, &known->by_name, compare_definitions)) {
        free(new);
        return NULL;
    }
    new->id = known->last ? known->last->id + 1 : 0;
    *(known->last ? &known->last->next : &known->first) = new;
    return known->last = new;
}

struct tau_xml *tau_xml_begin(FILE *file)
{
    struct tau_xml *xml = calloc(1, sizeof *xml);
    if (!xml)
        return NULL;
    xml->file = file;
    xml->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    xml->threads = tmpfile();
    if (!xml->threads) /* compute nodes may have no /tmp */
        xml->threads = open_memstream(&xml->threads_in_memory, &xml->threads_size);
    if (!xml->threads || !xml->plain)
        fail(xml, ENOMEM);
    return xml;
}

static void write_metrics(FILE *file, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        fprintf(file, "<metric id=\"%" PRIu32 "\"><name>", i);
        tau_write_xml_text(file, profile->metrics[i].name);
        fputs("</name>\n<units>unknown</units>\n</metric>\n", file);
    }
}

static void keep_metrics(struct tau_xml *xml, const struct profile *profile)
{
    FILE *kept = open_memstream(&xml->metrics, &xml->metrics_size);
    if (kept)
        write_metrics(kept, profile);
    if (!kept || fclose(kept) != 0)
        fail(xml, ENOMEM);
}

struct line {
    size_t id;
    uint64_t calls, child_calls;
};

/* Readers keep only the last line of an id, so rows of one name are added up. */
static void write_rows(struct tau_xml *xml, const struct tau_table *table, uint32_t metric_count)
{
    struct line *lines = calloc(table->row_count + 1, sizeof *lines);
    struct profile_counter *values = calloc(table->row_count * metric_count + 1, sizeof *values);
    size_t line_count = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct tau_row *row = &table->rows[i];
        struct definition *timer = lines && values ? define(&xml->timers, row->name, row->group) : NULL;
        if (!timer) {
            fail(xml, ENOMEM);
            break;
        }
        if (timer->thread != xml->thread_count) {
            timer->thread = xml->thread_count;
            timer->slot = line_count++;
        }
        lines[timer->slot].id = timer->id;
        lines[timer->slot].calls += row->calls;
        lines[timer->slot].child_calls += row->child_calls;
        for (uint32_t metric = 0; metric < metric_count; metric++) {
            values[timer->slot * metric_count + metric].exclusive += row->values[metric].exclusive;
            values[timer->slot * metric_count + metric].inclusive += row->values[metric].inclusive;
        }
    }
    for (size_t i = 0; i < line_count; i++) {
        fprintf(xml->threads, "%zu", lines[i].id);
        tau_write_count(xml->threads, lines[i].calls);
        tau_write_count(xml->threads, lines[i].child_calls);
        for (size_t value = i * metric_count; value < (i + 1) * metric_count; value++) {
            tau_write_value(xml->threads, values[value].exclusive);
            tau_write_value(xml->threads, values[value].inclusive);
        }
        fputs(" \n", xml->threads);
    }
    free(lines);
    free(values);
}

static void write_events(struct tau_xml *xml, const struct tau_table *table)
{
    for (size_t i = 0; i < table->event_count; i++) {
        const struct definition *event = define(&xml->events, table->events[i].name, "");
        if (!event) {
            fail(xml, ENOMEM);
            return;
        }
        fprintf(xml->threads, "%zu", event->id);
        tau_write_moments(xml->threads, &table->events[i].moments);
        fputc('\n', xml->threads);
    }
}

void tau_xml_add_table(struct tau_xml *xml, const struct profile *profile,
                       const struct profile_thread *thread, const struct tau_table *table)
{
    if (!xml || xml->error)
        return;
    locale_t programs = uselocale(xml->plain);
    if (!xml->thread_count++)
        keep_metrics(xml, profile);

    FILE *file = xml->threads;
    const struct image_identity *identity = &profile->header.identity;
    char id[48];
    snprintf(id, sizeof id, "%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRIu32, identity->rank, identity->context,
             thread->number, identity->pid);
    fprintf(file,
            "<profile_xml>\n\n<thread id=\"%s\" node=\"%" PRIu32 "\" context=\"%" PRIu32
            "\" thread=\"%" PRIu32 "\">\n",
            id, identity->rank, identity->context, thread->number);
    tau_write_metadata(file, profile, thread, profile->metrics[0].name);
    fprintf(file, "\n</thread>\n\n<definitions thread=\"%s\">\n", id);
    write_metrics(file, profile);
    fprintf(file, "</definitions>\n\n<profile thread=\"%s\">\n<timestamp>%" PRId64 "</timestamp>\n", id,
            profile->end.realtime_ns / 1000);
    fputs("<interval_data metrics=\"", file);
    for (uint32_t i = 0; i < profile->metric_count; i++)
        fprintf(file, "%" PRIu32 " ", i);
    fputs("\">\n", file);
    write_rows(xml, table, profile->metric_count);
    fputs("</interval_data>\n<atomic_data>\n", file);
    write_events(xml, table);
    fputs("</atomic_data>\n</profile>\n\n</profile_xml>\n", file);
    if (ferror(file))
        fail(xml, errno);
    uselocale(programs);
}

void tau_xml_add(struct tau_xml *xml, struct profile *profile)
{
    for (uint32_t i = 0; xml && i < profile->thread_count; i++) {
        struct tau_table table;
        if (tau_table_build(&table, profile, &profile->threads[i]))
            tau_xml_add_table(xml, profile, &profile->threads[i], &table);
        else
            fail(xml, ENOMEM);
    }
}

static void write_definitions(const struct tau_xml *xml)
{
    FILE *file = xml->file;
    fprintf(file, "<profile_xml>\n\n<definitions thread=\"*\">\n%s", xml->metrics ? xml->metrics : "");
    for (const struct definition *timer = xml->timers.first; timer; timer = timer->next) {
        fprintf(file, "<event id=\"%zu\"><name>", timer->id);
        tau_write_xml_text(file, timer->name);
        fputs("</name><group>", file);
        tau_write_xml_text(file, timer->group);
        fputs("</group></event>\n", file);
    }
    for (const struct definition *event = xml->events.first; event; event = event->next) {
        fprintf(file, "<userevent id=\"%zu\"><name>", event->id);
        tau_write_xml_text(file, event->name);
        fputs("</name></userevent>\n", file);
    }
    fputs("\n</definitions>\n</profile_xml>\n", file);
}

static void copy_threads(struct tau_xml *xml)
{
    if (fflush(xml->threads) != 0) {
        fail(xml, errno);
    } else if (xml->threads_in_memory) {
        fwrite(xml->threads_in_memory, 1, xml->threads_size, xml->file);
    } else {
        rewind(xml->threads);
        char block[4096];
        size_t size;
        while ((size = fread(block, 1, sizeof block, xml->threads)) > 0)
            fwrite(block, 1, size, xml->file);
        if (ferror(xml->threads))
            fail(xml, errno);
    }
}

int tau_xml_end(struct tau_xml *xml)
{
    if (!xml)
        return ENOMEM;
    if (!xml->error) {
        write_definitions(xml);
        copy_threads(xml);
        if (fflush(xml->file) != 0 || ferror(xml->file))
            fail(xml, errno);
    }
    int error = xml->error;
    if (xml->threads)
        fclose(xml->threads);
    if (xml->plain)
        freelocale(xml->plain);
    tdestroy(xml->timers.by_name, free);
    tdestroy(xml->events.by_name, free);
    free(xml->threads_in_memory);
    free(xml->metrics);
    free(xml);
    return error;
}

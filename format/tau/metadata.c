/* The <metadata> element of TAU's profiles. */
#include "format/tau/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The length of the character at `text` if XML may hold it, else 0. */
static size_t xml_character_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' || text[0] == '\t' || text[0] == '\n' || text[0] == '\r';
    size_t length = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    uint32_t code = text[0] & (0xff >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool allowed =
        code >= least[length] && code <= 0x10ffff && (code & ~0x7ffU) != 0xd800 && (code | 1) != 0xffff;
    return allowed ? length : 0;
}

void tau_write_xml_text(FILE *file, const char *text)
{
    static const char special[] = "&<>\"'\n\r#";
    static const char *const entities[] = {"&amp;",  "&lt;",  "&gt;",  "&quot;",
                                           "&apos;", "&#xa;", "&#xd;", "&#35;"};
    /* hatchet takes a blank and a # on this line for the start of the metadata. */
    bool verbatim = strpbrk(text, "<&") && !strpbrk(text, "\n\r#") && !strstr(text, "]]>");
    if (verbatim)
        fputs("<![CDATA[", file);
    for (const char *at = text; *at;) {
        size_t length = xml_character_length((const unsigned char *)at);
        const char *found = verbatim ? NULL : strchr(special, *at);
        if (found)
            fputs(entities[found - special], file);
        else if (length > 1)
            fwrite(at, 1, length, file);
        else
            putc_unlocked(length ? *at : '?', file);
        at += length ? length : 1;
    }
    if (verbatim)
        fputs("]]>", file);
}

static void write_attribute(FILE *file, const char *key, const char *value)
{
    fputs("<attribute><name>", file);
    tau_write_xml_text(file, key);
    fputs("</name><value>", file);
    tau_write_xml_text(file, value);
    fputs("</value></attribute>", file);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct profile_metadata *)a)->key, ((const struct profile_metadata *)b)->key);
}

/* What the header and the thread's record say, as text. */
struct derived {
    char start[24], end[24], utc[32], local[40], pid[16], tid[16], run[96];
};

static void derive(struct derived *text, const struct profile *profile, const struct profile_thread *thread)
{
    const struct image_identity *identity = &profile->header.identity;
    time_t seconds = profile->header.start.realtime_ns / 1000000000;
    struct tm date;
    if (gmtime_r(&seconds, &date))
        strftime(text->utc, sizeof text->utc, "%FT%TZ", &date);
    if (localtime_r(&seconds, &date)) {
        size_t length = strftime(text->local, sizeof text->local, "%FT%T", &date);
        snprintf(text->local + length, sizeof text->local - length, "%c%02d:%02d",
                 date.tm_gmtoff < 0 ? '-' : '+', abs((int)date.tm_gmtoff) / 3600,
                 abs((int)date.tm_gmtoff) / 60 % 60);
    }
    snprintf(text->start, sizeof text->start, "%" PRId64, profile->header.start.realtime_ns / 1000);
    snprintf(text->end, sizeof text->end, "%" PRId64, profile->end.realtime_ns / 1000);
    snprintf(text->pid, sizeof text->pid, "%u", identity->pid);
    snprintf(text->tid, sizeof text->tid, "%u", thread->tid);
    snprintf(text->run, sizeof text->run, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %x %x", identity->job,
             identity->family, (uint64_t)identity->mpi_init_ns, identity->world_size, identity->flags);
}

void tau_write_metadata(FILE *file, const struct profile *profile, const struct profile_thread *thread,
                        const char *metric_name)
{
    struct derived text = {0};
    derive(&text, profile, thread);
    const struct profile_metadata derived[] = {
        {"Hostname", profile->header.host},
        {"Local Time", text.local},
        {"Node Name", profile->header.host},
        {"Starting Timestamp", text.start},
        {METADATA_RUN, text.run},
        {"Timestamp", text.start},
        {"UTC Time", text.utc},
        {"pid", text.pid},
        {"tid", text.tid},
    };
    char own_prefix[32];
    size_t prefix_length = (size_t)snprintf(own_prefix, sizeof own_prefix, "Thread %u ", thread->number);

    size_t count = 0;
    struct profile_metadata *pairs = malloc((profile->metadata_count + COUNT_OF(derived)) * sizeof *pairs);
    for (size_t i = 0; pairs && i < COUNT_OF(derived); i++)
        if (!profile_metadata_value(profile, derived[i].key))
            pairs[count++] = derived[i];
    for (uint32_t i = 0; pairs && i < profile->metadata_count; i++) {
        const char *key = profile->metadata[i].key;
        bool placement = strncmp(key, own_prefix, strlen("Thread ")) == 0 && strstr(key, " Allowed List");
        if (!placement || strncmp(key, own_prefix, prefix_length) == 0)
            pairs[count++] = profile->metadata[i];
    }
    if (pairs)
        qsort(pairs, count, sizeof *pairs, compare_keys);

    fputs("<metadata>", file);
    write_attribute(file, "Metric Name", metric_name);
    for (size_t i = 0; i < count; i++)
        write_attribute(file, pairs[i].key, pairs[i].value);
    write_attribute(file, "Ending Timestamp", text.end);
    fputs("</metadata>", file);
    free(pairs);
}

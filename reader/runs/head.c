#include "reader/runs/head.h"

#include "reader/support/intern.h"
#include "reader/support/workers.h"
#include "reader/tau/sheet.h"
#include "reader/team/team.h"

#include <errno.h>
#include <unistd.h>

/* TAU's metadata takes 7 KiB. */
enum { USUAL_HEAD = 8 << 10, LONGEST_HEAD = 64 << 20 };

struct scan {
    int folder;
    struct head *heads;
    struct sheet *sheets; /* one for each worker */
};

/* Keeps differences of times from overflowing, whatever a file says. */
static int64_t plausible(int64_t ns)
{
    return CLAMP(ns, 0, INT64_MAX / 2);
}

static int64_t timestamp_ns(const char *microseconds)
{
    guint64 value = g_ascii_strtoull(microseconds, NULL, 10);
    return plausible((int64_t)MIN(value, INT64_MAX / 1000) * 1000);
}

static void read_identity(struct image_identity *identity, const char *text)
{
    guint64 fields[5];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = g_ascii_strtoull(text, (char **)&text, 16);
    identity->job = fields[0];
    identity->family = fields[1];
    identity->mpi_init_ns = plausible((int64_t)fields[2]);
    identity->world_size = fields[3] <= IMAGE_MAX_RANK + 1 ? (uint32_t)fields[3] : 0;
    identity->flags = (uint32_t)fields[4];
}

void head_read_pair(struct head *head, const char *key, const char *value)
{
    if (strcmp(key, METADATA_RUN) == 0)
        read_identity(&head->identity, value);
    else if (strcmp(key, "Starting Timestamp") == 0)
        head->start_ns = timestamp_ns(value);
    else if (strcmp(key, "Ending Timestamp") == 0)
        head->end_ns = timestamp_ns(value);
    else if (strcmp(key, "pid") == 0)
        head->identity.pid = (uint32_t)g_ascii_strtoull(value, NULL, 10);
}

/* A search for three keys is much quicker than decoding a hundred. */
void head_read_metadata(struct head *head, struct span metadata)
{
    static const char *const wanted[] = {"<name>" METADATA_RUN "<", "<name>Starting Timestamp<",
                                         "<name>Ending Timestamp<"};
    char *found[G_N_ELEMENTS(wanted)], *key, *value;
    head->end_ns = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        found[i] =
            memmem(metadata.start, (size_t)(metadata.end - metadata.start), wanted[i], strlen(wanted[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        if (found[i] && xml_take_pair(&(struct span){found[i], metadata.end}, &key, &value))
            head_read_pair(head, key, value);
}

void head_set_modified(struct head *head, const struct stat *status)
{
    int64_t seconds = CLAMP(status->st_mtim.tv_sec, 0, INT64_MAX / 4000000000);
    head->start_ns = head->end_ns = seconds * 1000000000 + status->st_mtim.tv_nsec;
}

static const char *read_native_head(int descriptor, struct head *head)
{
    struct image_header header;
    size_t size;
    const char *fault = file_read(descriptor, 0, &header, sizeof header, &size);
    if (fault || (fault = image_check_header(&header, size)))
        return fault;
    head->identity = header.identity;
    head->identity.family |= !header.identity.family;
    head->identity.mpi_init_ns = plausible(header.identity.mpi_init_ns);
    head->file.rank = header.identity.rank;
    head->file.context = header.identity.context;
    head->file.size = MIN(head->file.size, header.used);
    head->start_ns = plausible(header.start.realtime_ns);
    head->end_ns = plausible(header.latest[header.beats % 2].realtime_ns);
    if (header.ending == IMAGE_RUNNING) /* it may have lived almost until its next beat */
        head->end_ns += (int64_t)header.beat_interval_ms * 1000000;
    return NULL;
}

static const char *read_text_head(int descriptor, struct head *head, struct sheet *sheet)
{
    const char *fault = NULL;
    bool whole = false;
    for (uint64_t size = USUAL_HEAD; !whole; size *= 8) {
        if ((fault = file_read_into(descriptor, 0, MIN(size, head->file.size), &sheet->text)) ||
            (fault = tau_text_parse_head(sheet)))
            return fault;
        whole = size >= MIN(head->file.size, LONGEST_HEAD) ||
                sheet->metadata.end < sheet->text.bytes + sheet->text.size;
    }
    head->metric = g_str_hash(sheet->metric);
    head_read_metadata(head, sheet->metadata);
    return NULL;
}

static void read_head(void *shared, unsigned worker, size_t item)
{
    const struct scan *scan = shared;
    struct head *head = &scan->heads[item];
    int descriptor;
    struct stat status;
    head->start_ns = head->end_ns = INT64_MAX / 2;
    if (head->file.fault ||
        (head->file.fault = file_open(scan->folder, head->file.name, &descriptor, &status)))
        return;
    head_set_modified(head, &status);
    head->file.size = (uint64_t)status.st_size;
    head->file.fault = head->format == RUN_NATIVE ? read_native_head(descriptor, head)
                                                  : read_text_head(descriptor, head, &scan->sheets[worker]);
    close(descriptor);
}

static void exchange(struct head *heads, size_t count, size_t first, size_t end)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    for (size_t i = first; i < end; i++) {
        pack_bytes(packed, &heads[i], sizeof heads[i]);
        pack_text(packed, heads[i].file.fault ? heads[i].file.fault : "");
    }
    team_join_messages(packed);
    struct unpacker from = unpacker_of(packed);
    for (struct head *head = heads; head < heads + count; head++) {
        const char *name = head->file.name;
        unpack_into(&from, head, sizeof *head);
        const char *fault = unpack_text(&from);
        head->file.name = name;
        head->file.fault = *fault ? intern(fault) : NULL;
    }
}

void heads_read(const char *folder, struct head *heads, size_t count)
{
    struct scan scan = {.folder = folder_open(folder), .heads = heads};
    for (size_t i = 0; scan.folder < 0 && i < count; i++)
        heads[i].file.fault = fault_of_errno(errno);
    struct work work = {.activity = "Finding runs", .function = read_head, .shared = &scan};
    team_share(count, &work.first, &work.end);
    work.workers = workers_for((work.end - work.first) / 64);
    scan.sheets = g_new0(struct sheet, work.workers);
    workers_run(&work);
    for (unsigned i = 0; i < work.workers; i++)
        sheet_clear(&scan.sheets[i]);
    g_free(scan.sheets);
    if (scan.folder >= 0)
        close(scan.folder);
    if (team_size() > 1)
        exchange(heads, count, work.first, work.end);
}

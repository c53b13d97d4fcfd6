#include "views/export/archive_plan.h"

#include "format/tau/xml.h"
#include "format/trace.h"
#include "reader/runs/walk.h"
#include "reader/team/team.h"

#include <fcntl.h>
#include <tar.h>
#include <unistd.h>

enum { TAR_BLOCK = 512, TAR_NAME = 100 };

struct tar_header {
    char name[TAR_NAME], mode[8], user[8], group[8], size[12], modified[12], checksum[8], type;
    char link[TAR_NAME], magic[TMAGLEN], version[TVERSLEN], rest[247];
};

/* Where a member's bytes come from. */
struct origin {
    const char *path; /* NULL if from the archive that is being read */
    uint64_t offset;  /* in that archive */
    uint64_t start;   /* of its tar headers, in the stream */
    bool is_image;
};

static uint64_t whole_blocks(uint64_t size)
{
    return (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
}

static void append_tar_header(GString *stream, const char *name, char type, uint64_t size, int64_t seconds)
{
    struct tar_header header = {.mode = "0000644",
                                .user = "0000000",
                                .group = "0000000",
                                .type = type,
                                .magic = TMAGIC,
                                .version = {'0', '0'}};
    memcpy(header.name, name, strnlen(name, TAR_NAME));
    if (size >> 33) /* too large for octal: base 256, as GNU tar has it */
        memcpy(mempcpy(header.size, "\x80\0\0", 4), &(uint64_t){GUINT64_TO_BE(size)}, sizeof size);
    else
        g_snprintf(header.size, sizeof header.size, "%011" G_GINT64_MODIFIER "o", size);
    g_snprintf(header.modified, sizeof header.modified, "%011" G_GINT64_MODIFIER "o", seconds);
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned checksum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        checksum += ((unsigned char *)&header)[i];
    g_snprintf(header.checksum, sizeof header.checksum - 1, "%06o", checksum);
    pack_bytes(stream, &header, sizeof header);
}

/* A long name comes first, as a member of its own. */
static GString *tar_headers(const struct run *run, const struct archive_member *member)
{
    GString *stream = g_string_new(NULL);
    size_t length = strlen(member->name);
    if (length > TAR_NAME) {
        append_tar_header(stream, "././@LongLink", 'L', length + 1, 0);
        pack_text(stream, member->name);
        while (stream->len % TAR_BLOCK)
            g_string_append_c(stream, '\0');
    }
    append_tar_header(stream, member->name, REGTYPE, member->size, run->end_ns / 1000000000);
    return stream;
}

/* Returns where its bytes begin. */
static uint64_t add_member(struct archive_plan *plan, const char *name, uint64_t size, struct origin origin)
{
    struct archive_member member = {g_string_chunk_insert(plan->names, name), 0, size};
    g_autoptr(GString) headers = tar_headers(plan->run, &member);
    origin.path = origin.path ? g_string_chunk_insert(plan->names, origin.path) : NULL;
    origin.start = plan->layout.stream_size;
    member.offset = origin.start + headers->len;
    plan->layout.stream_size = member.offset + whole_blocks(size);
    g_array_append_val(plan->layout.members, member);
    g_array_append_val(plan->origins, origin);
    return member.offset;
}

static void add_files(struct archive_plan *plan)
{
    const struct run *run = plan->run;
    for (struct run_file *file = plan->files; file < plan->files + run->file_count; file++) {
        g_autofree char *path = g_build_filename(run->folder, file->name, NULL);
        g_autofree char *name =
            g_build_filename(run->format == RUN_NATIVE ? IMAGE_FOLDER : "", file->name, NULL);
        if (file->fault)
            file->size = 0;
        else
            file->offset = add_member(plan, name, file->size,
                                      (struct origin){.path = path, .is_image = run->format == RUN_NATIVE});
    }
}

static void add_merged_profile(struct archive_plan *plan)
{
    struct run_file *files = plan->files, *end = files + plan->run->file_count + 1;
    uint64_t size = 0;
    for (const struct run_file *file = files; file < end; file++)
        size = MAX(size, file->offset + file->size);
    g_autofree char *path = g_build_filename(plan->run->folder, files->name, NULL);
    uint64_t start = add_member(plan, TAU_XML_NAME, size, (struct origin){.path = path});
    for (struct run_file *file = files; file < end; file++)
        file->offset += start;
}

/* Traces come last, so the profiles keep their offsets. */
static void copy_members(struct archive_plan *plan, bool with_traces)
{
    const GArray *members = plan->run->storage->archive->layout.members;
    for (guint i = 0; i < members->len; i++) {
        const struct archive_member *member = &g_array_index(members, struct archive_member, i);
        if (with_traces || !g_str_has_suffix(member->name, TRACE_SUFFIX))
            add_member(plan, member->name, member->size, (struct origin){.offset = member->offset});
    }
}

struct trace_search {
    struct run *run;
    GString **found; /* by file: the member's name, the path and the size, packed */
};

static void find_trace(void *state, const struct process *process)
{
    const struct trace_search *search = state;
    const struct trace_status *traced = trace_find_status(process->profile);
    if (!traced)
        return;
    g_autofree char *name = g_strconcat(IMAGE_FOLDER "/", process->stem, TRACE_SUFFIX, NULL);
    g_autofree char *beside = g_build_filename(search->run->folder, name + strlen(IMAGE_FOLDER), NULL);
    const char *path = access(beside, F_OK) == 0 ? beside : profile_text(process->profile, traced->path);
    int descriptor;
    struct stat status;
    const char *fault = file_open(AT_FDCWD, path, &descriptor, &status);
    if (fault) {
        problems_add(search->run->problems, PROBLEM_AMBIGUOUS, "%s %s, so the archive lacks it", path, fault);
        return;
    }
    close(descriptor);
    GString *found = search->found[process->file_index] = g_string_new(NULL);
    pack_text(found, name);
    pack_text(found, path);
    pack_number(found, (uint64_t)status.st_size);
}

static bool add_traces(struct archive_plan *plan, GError **error)
{
    g_autofree GString **found = g_new0(GString *, plan->run->file_count);
    if (!run_walk(plan->run, NULL, &(struct visitor){.visit = find_trace},
                  &(struct trace_search){plan->run, found}, error))
        return false;
    g_autoptr(GString) traces = g_string_new(NULL);
    for (size_t i = 0; i < plan->run->file_count; i++) {
        g_autoptr(GString) one = found[i];
        if (one)
            pack_bytes(traces, one->str, one->len);
    }
    team_join_messages(traces);
    for (struct unpacker from = unpacker_of(traces); unpack_has_more(&from);) {
        const char *name = unpack_text(&from);
        struct origin origin = {.path = unpack_text(&from)};
        add_member(plan, name, unpack_number(&from), origin);
    }
    return true;
}

bool archive_plan_make(struct archive_plan *plan, struct run *run, bool with_traces, GError **error)
{
    *plan = (struct archive_plan){run, archive_layout_new(), g_array_new(false, false, sizeof(struct origin)),
                                  g_new(struct run_file, run->file_count + 1), g_string_chunk_new(1 << 16)};
    memcpy(plan->files, run->files, run->file_count * sizeof *run->files);
    plan->files[run->file_count] = run->storage->definitions;
    if (run->storage->archive)
        copy_members(plan, with_traces);
    else if (run->format == RUN_TAU_XML)
        add_merged_profile(plan);
    else
        add_files(plan);
    if (with_traces && run->format == RUN_NATIVE && !run->storage->archive && !add_traces(plan, error))
        return false;
    plan->layout.stream_size += 2 * TAR_BLOCK; /* tar's end mark */
    return true;
}

void archive_plan_clear(struct archive_plan *plan)
{
    archive_layout_clear(&plan->layout);
    g_array_unref(plan->origins);
    g_free(plan->files);
    g_string_chunk_free(plan->names);
}

/* A live image that has grown would be packed without its end. */
static bool has_grown(int descriptor, uint64_t planned_size)
{
    struct image_header header = {0};
    size_t got;
    return !file_read(descriptor, 0, &header, sizeof header, &got) && header.used > planned_size;
}

static const char *read_member(const struct origin *origin, const struct archive_member *member,
                               uint64_t within, char *bytes, size_t size)
{
    int descriptor;
    struct stat status;
    size_t got;
    const char *fault = file_open(AT_FDCWD, origin->path, &descriptor, &status);
    if (fault)
        return fault;
    fault = file_read(descriptor, within, bytes, size, &got);
    if (!fault && (got < size || (origin->is_image && (uint64_t)status.st_size > member->size &&
                                  has_grown(descriptor, member->size))))
        fault = "changed while it was being packed; try again when the run has ended";
    close(descriptor);
    return fault;
}

static guint first_member_at(const struct archive_plan *plan, uint64_t offset)
{
    guint first = 0, end = plan->origins->len;
    while (end - first > 1) {
        guint middle = first + (end - first) / 2;
        *(g_array_index(plan->origins, struct origin, middle).start <= offset ? &first : &end) = middle;
    }
    return first;
}

bool archive_plan_fill(const struct archive_plan *plan, struct source *source, uint64_t offset, char *bytes,
                       size_t size, GError **error)
{
    for (guint i = first_member_at(plan, offset); i < plan->origins->len; i++) {
        const struct origin *origin = &g_array_index(plan->origins, struct origin, i);
        const struct archive_member *member = &g_array_index(plan->layout.members, struct archive_member, i);
        if (origin->start >= offset + size)
            break;
        uint64_t first = MAX(origin->start, offset), end = MIN(member->offset, offset + size);
        if (first < end) {
            g_autoptr(GString) headers = tar_headers(plan->run, member);
            memcpy(bytes + (first - offset), headers->str + (first - origin->start), end - first);
        }
        first = MAX(member->offset, offset);
        end = MIN(member->offset + member->size, offset + size);
        if (first >= end)
            continue;
        uint64_t within = first - member->offset;
        const char *fault =
            origin->path ? read_member(origin, member, within, bytes + (first - offset), end - first)
                         : archive_read(plan->run->storage->archive, &source->cursor, origin->offset + within,
                                        bytes + (first - offset), end - first);
        if (fault)
            return read_fail(error, "%s %s", origin->path ? origin->path : member->name, fault);
    }
    return true;
}

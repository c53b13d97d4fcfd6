#include "format/tau/table.h"

#include "format/checksum.h"
#include "format/mpi.h"
#include "format/tau/samples.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct index_slot {
    const char *name;
    uint32_t item;
};

/* Finds rows and events by name. It is made large enough never to fill. */
struct name_index {
    struct index_slot *slots;
    size_t mask;
};

struct builder {
    struct tau_table *table;
    struct profile *profile;
    const struct profile_thread *thread;
    struct name_index paths, events;
    uint32_t *flat_rows; /* by node: 1 + its timer's row */
    uint32_t *path_rows; /* by node: 1 + its call path's or phase's row */
    long callpath_depth; /* 0 without call paths */
    bool phases, messages, matrix, failed;
};

static void *allocate(struct builder *builder, size_t count, size_t size)
{
    void *memory = profile_allocate(builder->profile, count, size);
    builder->failed |= !memory;
    return memory;
}

static void index_create(struct builder *builder, struct name_index *index, size_t most)
{
    size_t size = 4;
    while (size < 2 * most)
        size *= 2;
    *index = (struct name_index){allocate(builder, size, sizeof *index->slots), size - 1};
}

/* The name's item, which is 0 if the name is new. */
static uint32_t *index_find(struct name_index *index, const char *name)
{
    size_t at = XXH3_64bits(name, strlen(name)) & index->mask;
    while (index->slots[at].name && strcmp(index->slots[at].name, name) != 0)
        at = (at + 1) & index->mask;
    index->slots[at].name = name;
    return &index->slots[at].item;
}

static const char *join(struct builder *builder, const char *first, const char *second, const char *third)
{
    char *text = allocate(builder, strlen(first) + strlen(second) + strlen(third) + 1, 1);
    if (!text)
        return "";
    stpcpy(stpcpy(stpcpy(text, first), second), third);
    return text;
}

/* A name must stay on its line, and must not pass for a call path. */
static const char *clean(struct builder *builder, const char *text, size_t length, const char *forbidden)
{
    if (strcspn(text, forbidden) == length && !strstr(text, PATH_ARROW))
        return text;
    char *copy = allocate(builder, length + 1, 1);
    if (!copy)
        return "";
    for (size_t i = 0; i < length; i++)
        copy[i] = text[i] == '"' && strchr(forbidden, '"') ? '\''
                  : strchr(forbidden, text[i])             ? ' '
                                                           : text[i];
    for (char *arrow = copy; (arrow = strstr(arrow, PATH_ARROW));)
        arrow[1] = '-';
    return copy;
}

static const char *timer_name(struct builder *builder, const struct profile_timer *timer)
{
    if (!timer->name.length && timer->flags & TIMER_COMPILED) {
        char address[32];
        snprintf(address, sizeof address, "addr=<0x%" PRIx64 ">", timer->address);
        return join(builder, address, "", "");
    }
    return clean(builder, timer->name.text, timer->name.length, "\n\r");
}

static const struct profile_timer *timer_of(const struct builder *builder, uint32_t node)
{
    return &builder->profile->timers[builder->thread->nodes[node].timer];
}

static const char *group_of(struct builder *builder, uint32_t node)
{
    const char *group = timer_of(builder, node)->group;
    return clean(builder, group, strlen(group), "\n\r\"");
}

static const char *name_of(const struct builder *builder, uint32_t node)
{
    return builder->table->rows[builder->flat_rows[node] - 1].name;
}

static bool is_phase(const struct builder *builder, uint32_t node)
{
    return builder->phases && (node == NODE_ROOT || timer_of(builder, node)->flags & TIMER_PHASE);
}

/* TAU's paths hold only what ran on the thread itself. */
static uint32_t own_node(const struct builder *builder, uint32_t node)
{
    while (builder->thread->nodes[node].flags & PROFILE_BORROWED)
        node = builder->thread->nodes[node].parent;
    return node;
}

static uint32_t caller_of(const struct builder *builder, uint32_t node)
{
    return own_node(builder, builder->thread->nodes[node].parent);
}

/* The last `depth` names on the way to `node`, not counting `stop` and its callers. */
static const char *path_name(struct builder *builder, uint32_t node, long depth, uint32_t stop)
{
    size_t length = 0;
    long count = 0;
    for (uint32_t n = node; n > stop && count < depth; n = caller_of(builder, n))
        length += strlen(name_of(builder, n)) + (count++ ? strlen(PATH_ARROW) : 0);
    char *text = allocate(builder, length + 1, 1);
    if (!text)
        return "";
    char *end = text + length;
    for (uint32_t n = node; count--; n = caller_of(builder, n)) {
        size_t size = strlen(name_of(builder, n));
        end = memcpy(end - size, name_of(builder, n), size);
        if (count)
            end = memcpy(end - strlen(PATH_ARROW), PATH_ARROW, sizeof PATH_ARROW - 1);
    }
    return text;
}

static uint32_t new_row(struct builder *builder, const char *name, const char *group, uint32_t timer)
{
    struct tau_table *table = builder->table;
    table->rows[table->row_count] = (struct tau_row){
        .name = name,
        .group = group,
        .values = allocate(builder, builder->profile->metric_count, sizeof(struct profile_counter)),
        .timer = timer,
    };
    return (uint32_t)++table->row_count;
}

static void add_to_row(struct builder *builder, uint32_t row_number, uint32_t n, bool outermost)
{
    const struct profile *profile = builder->profile;
    const struct profile_node *node = &builder->thread->nodes[n];
    struct tau_row *row = &builder->table->rows[row_number - 1];
    row->calls += node->totals.calls;
    row->child_calls += node->totals.child_calls;
    row->estimated |= (node->flags & PROFILE_ESTIMATED) != 0;
    for (uint32_t m = 0; m < profile->metric_count && row->values; m++) {
        struct profile_counter value = profile_node_value(profile, builder->thread, n, m);
        row->values[m].inclusive += outermost ? value.inclusive : 0;
        row->values[m].exclusive += value.exclusive;
    }
}

static void add_flat_row(struct builder *builder, uint32_t n, struct name_index *timers)
{
    const struct profile_node *node = &builder->thread->nodes[n];
    size_t at = node->timer * 0x9E3779B1U & timers->mask;
    while (timers->slots[at].item && builder->table->rows[timers->slots[at].item - 1].timer != node->timer)
        at = (at + 1) & timers->mask;
    uint32_t *row = &timers->slots[at].item;
    if (!*row) {
        const char *group = group_of(builder, n);
        *row = new_row(builder, timer_name(builder, timer_of(builder, n)),
                       is_phase(builder, n) ? join(builder, group, "|TAU_PHASE", "") : group, node->timer);
    }
    builder->flat_rows[n] = *row;
    add_to_row(builder, *row, n, !(node->flags & PROFILE_RECURSIVE));
}

static void add_path_row(struct builder *builder, uint32_t n)
{
    const char *name;
    if (builder->callpath_depth) {
        name = path_name(builder, n, builder->callpath_depth, NODE_NONE);
    } else {
        uint32_t phase = caller_of(builder, n);
        while (!is_phase(builder, phase))
            phase = caller_of(builder, phase);
        name = join(builder, name_of(builder, phase), PATH_ARROW, name_of(builder, n));
    }
    uint32_t *row = index_find(&builder->paths, name);
    if (!*row) {
        const char *group = group_of(builder, n);
        *row = new_row(
            builder, name,
            join(builder, "TAU_CALLPATH|", group, !*group && is_phase(builder, n) ? "TAU_PHASE" : ""), 0);
    }
    builder->path_rows[n] = *row;

    uint32_t twin = builder->thread->nodes[n].flags & PROFILE_RECURSIVE ? caller_of(builder, n) : NODE_NONE;
    while (twin && builder->path_rows[twin] != *row)
        twin = caller_of(builder, twin);
    add_to_row(builder, *row, n, twin == NODE_NONE);
}

static void add_sampled(struct builder *builder, const char *name, const char *group,
                        const struct tau_sample *sample, bool is_exclusive)
{
    uint32_t *number = index_find(&builder->paths, name);
    if (!*number)
        *number = new_row(builder, name, group, 0);
    struct tau_row *row = &builder->table->rows[*number - 1];
    row->calls += sample->count;
    for (uint32_t m = 0; m < builder->profile->metric_count && row->values; m++) {
        double time = builder->profile->metrics[m].counter < 0 ? sample->time : 0;
        row->values[m].inclusive += time;
        row->values[m].exclusive += is_exclusive ? time : 0;
    }
}

/* Samples stand beside the timers, in groups of their own, and take no time from them. */
static void add_sample_rows(struct builder *builder, const struct tau_sample *sample)
{
    uint32_t node = own_node(builder, sample->node);
    const char *name = clean(builder, sample->name, strlen(sample->name), "\n\r");
    const char *context = join(builder, "[CONTEXT] ", name_of(builder, node), "");
    const char *path =
        path_name(builder, node, builder->callpath_depth ? builder->callpath_depth : 1, NODE_NONE);
    path = join(builder, path, PATH_ARROW, context);
    add_sampled(builder, context, "TAU_SAMPLE_CONTEXT", sample, false);
    add_sampled(builder, path, "TAU_SAMPLE_CONTEXT|TAU_CALLPATH", sample, false);
    add_sampled(builder, name, "TAU_SAMPLE", sample, true);
    add_sampled(builder, join(builder, path, PATH_ARROW, name), "TAU_SAMPLE|TAU_CALLPATH", sample, true);
}

static double rounded(double value)
{
    return value > 0 && value < 1e15 ? (double)(int64_t)(value + 0.5) : value;
}

/* Rows with no calls go, as after a reset. Times become whole microseconds. */
static void finish_rows(struct builder *builder)
{
    struct tau_table *table = builder->table;
    size_t kept = 0;
    for (struct tau_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (uint32_t m = 0; m < builder->profile->metric_count; m++)
            row->values[m] = (struct profile_counter){rounded(row->values[m].inclusive),
                                                      rounded(row->values[m].exclusive)};
        if (row->estimated)
            row->group = join(builder, row->group, "|", TAU_GROUP_ESTIMATED);
        if (row->calls)
            table->rows[kept++] = *row;
    }
    table->row_count = kept;
}

static void add_event(struct builder *builder, const char *name, uint32_t node,
                      const struct profile_moments *moments)
{
    struct tau_table *table = builder->table;
    uint32_t *event = index_find(&builder->events, name);
    if (!*event) {
        table->events[table->event_count].name = name;
        *event = (uint32_t)++table->event_count;
    }
    profile_pool_moments(&table->events[*event - 1].moments, moments);
    node = own_node(builder, node);
    if (node > NODE_ROOT)
        add_event(builder, join(builder, name, " : ", path_name(builder, node, IMAGE_MAX_DEPTH, NODE_ROOT)),
                  NODE_NONE, moments);
}

static void add_stat(struct builder *builder, const struct profile_stat *stat)
{
    const struct profile *profile = builder->profile;
    uint32_t kind = IMAGE_KIND_OF(stat->key);
    if (kind == STAT_EVENT && stat->key.subject < profile->string_count) {
        const struct profile_string *name = &profile->strings[stat->key.subject];
        add_event(builder, clean(builder, name->text, name->length, "\n\r"), stat->key.node, &stat->moments);
    } else if (kind == STAT_SENT && builder->messages) {
        add_event(builder, "Message size sent to all nodes", NODE_NONE, &stat->moments);
        if (builder->matrix && stat->key.subject != PEER_OUTSIDE_WORLD) {
            char peer[24];
            snprintf(peer, sizeof peer, "%" PRIu64, stat->key.subject);
            add_event(builder, join(builder, "Message size sent to node ", peer, ""), stat->key.node,
                      &stat->moments);
        }
    } else if (kind == STAT_RECEIVED && builder->messages) {
        add_event(builder, "Message size received from all nodes", NODE_NONE, &stat->moments);
        if (IMAGE_DETAIL_OF(stat->key))
            add_event(builder, "Message size received in wait", stat->key.node, &stat->moments);
    }
}

static void read_settings(struct builder *builder, const struct settings *settings)
{
    builder->matrix = settings->comm_matrix;
    builder->messages = builder->matrix || settings->track_message;
    if (settings->callpath)
        builder->callpath_depth = settings->callpath_depth < 2 ? 2 : settings->callpath_depth;
    for (uint32_t n = NODE_ROOT; n < builder->thread->node_count; n++)
        builder->phases |= (timer_of(builder, n)->flags & TIMER_PHASE) != 0;
}

bool tau_table_build(struct tau_table *table, struct profile *profile, const struct profile_thread *thread)
{
    struct builder builder = {.table = table, .profile = profile, .thread = thread};
    struct settings settings = profile_settings(profile);
    read_settings(&builder, &settings);
    size_t paths = builder.callpath_depth || builder.phases ? thread->node_count : 0;
    size_t events = 3 * (size_t)thread->stat_count + 1;
    struct tau_sample *samples;
    size_t sample_count = tau_samples_list(&samples, profile, thread), named_rows = paths + 4 * sample_count;
    builder.failed = sample_count && !samples;
    struct name_index timers;
    *table =
        (struct tau_table){.rows = allocate(&builder, thread->node_count + named_rows, sizeof *table->rows),
                           .events = allocate(&builder, events, sizeof *table->events)};
    builder.flat_rows = allocate(&builder, thread->node_count, sizeof *builder.flat_rows);
    builder.path_rows = allocate(&builder, paths, sizeof *builder.path_rows);
    index_create(&builder, &timers, thread->node_count);
    index_create(&builder, &builder.paths, named_rows);
    index_create(&builder, &builder.events, events);

    for (uint32_t n = NODE_ROOT; n < thread->node_count && !builder.failed; n++) {
        if (thread->nodes[n].flags & PROFILE_BORROWED)
            continue;
        add_flat_row(&builder, n, &timers);
        if (paths && thread->nodes[n].parent)
            add_path_row(&builder, n);
    }
    for (size_t i = 0; i < sample_count && !builder.failed; i++)
        add_sample_rows(&builder, &samples[i]);
    for (uint32_t i = 0; i < thread->stat_count && !builder.failed; i++)
        add_stat(&builder, &thread->stats[i]);
    if (builder.failed)
        return false;
    if (profile->header.ending == IMAGE_SIGNALLED && thread->number == 0 && settings.track_signals)
        add_event(&builder, join(&builder, "TAU_SIGNAL (", strsignal(profile->header.status), ")"), NODE_NONE,
                  &(struct profile_moments){1, 1, 1, 1, 0});
    finish_rows(&builder);
    return !builder.failed;
}

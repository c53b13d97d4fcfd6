#include "reader/tau/rebuild.h"

#include "base/pool.h"
#include "format/tau/table.h"
#include "reader/runs/head.h"
#include "reader/support/catalog.h"
#include "reader/tau/timers.h"

/* What is known of a name: of a flat row's timer, or of the last timer on a path. */
struct known {
    struct known *last_on_path; /* NULL for a flat row */
    uint32_t flags;
    bool examined, sampled;
    uint64_t process; /* the latest in which it had a number */
    uint32_t timer;
    uint64_t thread; /* the latest in which it had a flat row */
    uint32_t flat;   /* index of that row's node */
};

struct rebuilder {
    struct catalog names;
    uint64_t process, thread;
    struct profile *profile;
    const struct sheet *sheets; /* the thread's */
    uint32_t time_metric;       /* or the one that stands in for time */
    bool out_of_memory;
};

struct rebuilder *rebuilder_new(void)
{
    struct rebuilder *rebuilder = g_new0(struct rebuilder, 1);
    catalog_init(&rebuilder->names, sizeof(struct known));
    return rebuilder;
}

void rebuilder_free(struct rebuilder *rebuilder)
{
    catalog_clear(&rebuilder->names);
    g_free(rebuilder);
}

static void *allocate(struct rebuilder *rebuilder, size_t count, size_t size)
{
    void *memory = profile_allocate(rebuilder->profile, count, size);
    rebuilder->out_of_memory |= !memory;
    return memory;
}
#define ALLOCATE(rebuilder, array, count) ((array) = allocate(rebuilder, count, sizeof *(array)))

static struct known *know(struct rebuilder *rebuilder, const char *name, size_t length)
{
    return catalog_get(&rebuilder->names, name, tau_name_length(name, length));
}

static struct known *examine(struct rebuilder *rebuilder, const struct sheet_row *row)
{
    struct known *known = know(rebuilder, row->name.text, row->name.length);
    if (!known->examined) {
        known->examined = true;
        known->flags = tau_timer_flags(row->name.text, row->group);
        known->sampled = tau_row_is_sampled(row->group);
        if (!known->sampled && tau_row_is_path(row->name.text, row->group)) {
            const char *last = g_strrstr(row->name.text, PATH_ARROW) + strlen(PATH_ARROW);
            known->last_on_path = know(rebuilder, last, strlen(last));
        }
    }
    return known;
}

static uint32_t timer_number(struct rebuilder *rebuilder, struct known *known, const char *group)
{
    struct profile *profile = rebuilder->profile;
    if (known->process != rebuilder->process) {
        known->process = rebuilder->process;
        known->timer = profile->timer_count++;
        profile->timers[known->timer] =
            (struct profile_timer){.name = {catalog_key(known), catalog_entry_of(known)->length},
                                   .group = group,
                                   .file = "",
                                   .backend = "",
                                   .flags = known->flags};
    }
    return known->timer;
}

static struct profile_counter *counters_of(const struct profile *profile, const struct profile_thread *thread,
                                           uint32_t node)
{
    return &thread->counters[(size_t)node * profile->counter_count];
}

static void add_row(const struct rebuilder *rebuilder, struct profile_thread *thread, uint32_t node,
                    size_t index)
{
    const struct profile *profile = rebuilder->profile;
    const struct sheet_row *row = &rebuilder->sheets[rebuilder->time_metric].rows[index];
    struct profile_totals *totals = &thread->nodes[node].totals;
    totals->calls += (uint64_t)row->calls;
    totals->child_calls += (uint64_t)row->child_calls;
    totals->exclusive += row->exclusive;
    totals->inclusive += row->inclusive;
    totals->exclusive_squares += row->squares;
    if (strstr(row->group, TAU_GROUP_ESTIMATED))
        thread->nodes[node].flags |= PROFILE_ESTIMATED;
    for (uint32_t metric = 0; profile->counter_count && metric < profile->metric_count; metric++) {
        if (profile->metrics[metric].counter >= 0) {
            struct profile_counter *counter =
                counters_of(profile, thread, node) + profile->metrics[metric].counter;
            counter->exclusive += rebuilder->sheets[metric].rows[index].exclusive;
            counter->inclusive += rebuilder->sheets[metric].rows[index].inclusive;
        }
    }
}

static uint32_t flat_node(struct rebuilder *rebuilder, struct profile_thread *flat, struct known *known,
                          const char *group)
{
    if (known->thread != rebuilder->thread) {
        known->thread = rebuilder->thread;
        known->flat = flat->node_count++;
        flat->nodes[known->flat].timer = timer_number(rebuilder, known, group);
        flat->nodes[known->flat].flags = known->flat == NODE_ROOT ? 0 : PROFILE_DETACHED;
    }
    return known->flat;
}

static bool allocate_nodes(struct rebuilder *rebuilder, struct profile_thread *thread, size_t count)
{
    thread->node_count = NODE_ROOT;
    return ALLOCATE(rebuilder, thread->nodes, count) &&
           ALLOCATE(rebuilder, thread->counters, count * rebuilder->profile->counter_count);
}

/* Gives `thread` a root and a detached node for each timer. Returns the number of path rows. */
static size_t add_flat_rows(struct rebuilder *rebuilder, struct profile_thread *thread)
{
    const struct sheet *sheet = &rebuilder->sheets[rebuilder->time_metric];
    flat_node(rebuilder, thread, know(rebuilder, IMAGE_ROOT_NAME, strlen(IMAGE_ROOT_NAME)), "TAU_UTILITY");
    size_t paths = 0;
    double longest = 0, all = 0;
    for (size_t i = 0; i < sheet->row_count; i++) {
        const struct sheet_row *row = &sheet->rows[i];
        struct known *known = examine(rebuilder, row);
        paths += known->last_on_path != NULL;
        if (known->last_on_path || known->sampled || !row->calls)
            continue;
        add_row(rebuilder, thread, flat_node(rebuilder, thread, known, row->group), i);
        longest = MAX(longest, row->inclusive);
        all += known->flags & TIMER_PARAMETER ? 0 : row->exclusive;
    }
    struct profile_totals *root = &thread->nodes[NODE_ROOT].totals;
    if (!root->calls) /* TAU gives none to a thread that registered itself */
        *root = (struct profile_totals){.calls = 1, .inclusive = MAX(longest, all)};
    return paths;
}

static uint64_t less(uint64_t count, uint64_t taken)
{
    return count > taken ? count - taken : 0;
}

/* Takes what a node of the tree holds off its timer's detached node. */
static void deduct(const struct profile *profile, struct profile_thread *thread, uint32_t flat, uint32_t node)
{
    struct profile_totals *rest = &thread->nodes[flat].totals;
    const struct profile_totals *taken = &thread->nodes[node].totals;
    bool outermost = !(thread->nodes[node].flags & PROFILE_RECURSIVE);
    rest->calls = less(rest->calls, taken->calls);
    rest->child_calls = less(rest->child_calls, taken->child_calls);
    rest->exclusive -= taken->exclusive;
    rest->exclusive_squares -= taken->exclusive_squares;
    rest->inclusive -= outermost ? taken->inclusive : 0;
    for (uint32_t i = 0; i < profile->counter_count; i++) {
        counters_of(profile, thread, flat)[i].exclusive -= counters_of(profile, thread, node)[i].exclusive;
        counters_of(profile, thread, flat)[i].inclusive -=
            outermost ? counters_of(profile, thread, node)[i].inclusive : 0;
    }
}

/* The path rows of timers that ran, then the flat rows that the paths do not explain. */
static uint32_t collect_paths(struct rebuilder *rebuilder, const struct profile_thread *thread,
                              struct path_row *paths)
{
    const struct sheet *sheet = &rebuilder->sheets[rebuilder->time_metric];
    g_autofree bool *called = g_new0(bool, thread->node_count);
    uint32_t count = 0;
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        const struct known *last = examine(rebuilder, row)->last_on_path;
        if (last && row->calls && last->thread == rebuilder->thread && last->flat != NODE_ROOT &&
            !(last->flags & TIMER_PARAMETER)) {
            paths[count++] = (struct path_row){row, last->flat, 0};
            called[last->flat] = true;
        }
    }
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        const struct known *known = examine(rebuilder, row);
        if (!known->last_on_path && row->calls && !(known->flags & TIMER_PARAMETER) && !called[known->flat]) {
            paths[count++] = (struct path_row){row, known->flat, 0};
            called[known->flat] = true;
        }
    }
    return count;
}

static bool is_phase(const struct profile *profile, const struct profile_node *node)
{
    return node->timer == IMAGE_ROOT_TIMER || profile->timers[node->timer].flags & TIMER_PHASE;
}

/* Under a phase, TAU lists the timers of every depth side by side: only their own time adds up. */
static void flatten_phases(const struct profile *profile, struct profile_thread *thread, uint32_t first)
{
    bool has_phase = false;
    for (uint32_t n = first; n < thread->node_count; n++) {
        if (!is_phase(profile, &thread->nodes[thread->nodes[n].parent]))
            return;
        has_phase |= is_phase(profile, &thread->nodes[n]);
    }
    for (uint32_t n = first; has_phase && n < thread->node_count; n++) {
        if (is_phase(profile, &thread->nodes[n]))
            continue;
        thread->nodes[n].totals.inclusive = thread->nodes[n].totals.exclusive;
        for (uint32_t i = 0; i < profile->counter_count; i++)
            counters_of(profile, thread, n)[i].inclusive = counters_of(profile, thread, n)[i].exclusive;
    }
}

static void place(const struct rebuilder *rebuilder, struct profile_thread *thread,
                  const struct path_row *path, uint32_t parent)
{
    uint32_t n = thread->node_count++;
    struct profile_node *node = &thread->nodes[n];
    *node = (struct profile_node){.parent = parent, .timer = thread->nodes[path->flat].timer};
    for (; parent && !node->flags; parent = thread->nodes[parent].parent)
        node->flags = thread->nodes[parent].timer == node->timer ? PROFILE_RECURSIVE : 0;
    add_row(rebuilder, thread, n, (size_t)(path->row - rebuilder->sheets[rebuilder->time_metric].rows));
}

/* The calls that a node made, but that no child of it shows. */
static void note_folded(struct rebuilder *rebuilder, struct profile_thread *thread, uint32_t first)
{
    g_autofree struct profile_totals *shown = g_new0(struct profile_totals, thread->node_count);
    for (uint32_t n = first; n < thread->node_count; n++) {
        shown[thread->nodes[n].parent].calls += thread->nodes[n].totals.calls;
        shown[thread->nodes[n].parent].inclusive += thread->nodes[n].totals.inclusive;
    }
    if (!ALLOCATE(rebuilder, thread->tallies, thread->node_count))
        return;
    for (uint32_t n = NODE_ROOT; n < thread->node_count; n = n == NODE_ROOT ? first : n + 1) {
        const struct profile_totals *totals = &thread->nodes[n].totals;
        double time = totals->inclusive - totals->exclusive - shown[n].inclusive;
        if (totals->child_calls > shown[n].calls && time > 0)
            thread->tallies[thread->tally_count++] = (struct profile_tally){
                .key = {TALLY_FOLDED, n, 0}, .count = totals->child_calls - shown[n].calls, .time = time};
    }
}

static void add_tree(struct rebuilder *rebuilder, struct profile_thread *thread)
{
    size_t most = rebuilder->sheets->row_count;
    g_autofree struct path_row *paths = g_new(struct path_row, most);
    g_autofree uint32_t *order = g_new(uint32_t, most), *nodes = g_new(uint32_t, most);
    uint32_t placed = paths_link(paths, collect_paths(rebuilder, thread, paths), order);
    uint32_t first = thread->node_count;
    for (uint32_t i = 0; i < placed; i++) {
        const struct path_row *path = &paths[order[i]];
        nodes[order[i]] = path->flat == NODE_ROOT ? NODE_ROOT : thread->node_count;
        if (path->flat != NODE_ROOT)
            place(rebuilder, thread, path, path->parent == PATH_UNDER_ROOT ? NODE_ROOT : nodes[path->parent]);
    }
    flatten_phases(rebuilder->profile, thread, first);
    for (uint32_t i = 0; i < placed; i++)
        if (paths[order[i]].flat != NODE_ROOT)
            deduct(rebuilder->profile, thread, paths[order[i]].flat, nodes[order[i]]);
    note_folded(rebuilder, thread, first);
}

static void add_events(struct rebuilder *rebuilder, struct profile_thread *thread)
{
    struct profile *profile = rebuilder->profile;
    const struct sheet *sheet = rebuilder->sheets;
    for (const struct sheet_event *event = sheet->events; event < sheet->events + sheet->event_count;
         event++) {
        if (event->count < 1)
            continue;
        thread->stats[thread->stat_count++] =
            (struct profile_stat){{STAT_EVENT, NODE_NONE, profile->string_count}, sheet_event_moments(event)};
        profile->strings[profile->string_count++] = event->name;
    }
}

static void add_thread(struct rebuilder *rebuilder, struct profile_thread *thread)
{
    const struct sheet *sheet = rebuilder->sheets;
    *thread = (struct profile_thread){.number = sheet->thread, .name = "", .cpus = ""};
    rebuilder->thread++;
    /* Each row gives one node, and a flat row that heads a path gives two. */
    if (!allocate_nodes(rebuilder, thread, 2 * sheet->row_count + 2) ||
        !ALLOCATE(rebuilder, thread->stats, sheet->event_count))
        return;
    if (add_flat_rows(rebuilder, thread))
        add_tree(rebuilder, thread);
    add_events(rebuilder, thread);
    thread->end = MAX(thread->nodes[NODE_ROOT].totals.inclusive, 0);
    rebuilder->profile->duration = MAX(rebuilder->profile->duration, thread->end);
}

/* 2 for wall time, 1 for another time, 0 for a count. */
static int timeliness(const struct sheet *sheet)
{
    static const char *const clocks[] = {"TIME",         "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME",
                                         "LINUX_TIMERS", "CLOCK_GET_TIME",  NULL};
    return g_strv_contains(clocks, sheet->metric) ? 2 : sheet_holds_times(sheet);
}

static void add_metrics(struct rebuilder *rebuilder, const struct sheet *sheets, uint32_t count)
{
    struct profile *profile = rebuilder->profile;
    rebuilder->time_metric = 0;
    for (uint32_t i = 1; i < count; i++)
        if (timeliness(&sheets[i]) > timeliness(&sheets[rebuilder->time_metric]))
            rebuilder->time_metric = i;
    for (uint32_t i = 0; i < count; i++) {
        bool is_time = i == rebuilder->time_metric && timeliness(&sheets[i]);
        profile->metrics[profile->metric_count++] =
            (struct profile_metric){sheets[i].metric, is_time ? -1 : (int)profile->counter_count++, 1};
    }
}

static void add_metadata(struct rebuilder *rebuilder, const struct run_file *file, struct span metadata)
{
    struct profile *profile = rebuilder->profile;
    struct head head = {.identity = {.rank = file->rank, .context = file->context, .flags = IMAGE_RANK_SET}};
    if (!ALLOCATE(rebuilder, profile->metadata,
                  (size_t)(metadata.end - metadata.start) / strlen("<name><><value><>")))
        return;
    for (char *key, *value; xml_take_pair(&metadata, &key, &value);) {
        head_read_pair(&head, key, value);
        if (strcmp(key, "Hostname") == 0 || (strcmp(key, "Node Name") == 0 && !*profile->header.host))
            g_strlcpy(profile->header.host, value, sizeof profile->header.host);
        if (strcmp(key, "Metric Name") != 0 && strcmp(key, "Ending Timestamp") != 0)
            profile->metadata[profile->metadata_count++] = (struct profile_metadata){key, value};
    }
    profile->header.identity = head.identity;
    profile->header.start.realtime_ns = head.start_ns;
    profile->end.realtime_ns =
        head.end_ns ? head.end_ns : head.start_ns + (int64_t)MIN(profile->duration * 1000, 1e18);
}

const char *rebuild_profile(struct rebuilder *rebuilder, struct profile *profile, const struct run_file *file,
                            const struct sheet *sheets, uint32_t thread_count, uint32_t metric_count)
{
    pool_reset(profile->pool);
    *profile =
        (struct profile){.pool = profile->pool, .header.ending = IMAGE_EXITED, .microseconds_per_tick = 1};
    rebuilder->profile = profile;
    rebuilder->process++;
    rebuilder->out_of_memory = false;
    size_t rows = 0, events = 0;
    for (uint32_t i = 0; i < thread_count; i++) {
        rows += sheets[(size_t)i * metric_count].row_count;
        events += sheets[(size_t)i * metric_count].event_count;
    }
    if (ALLOCATE(rebuilder, profile->timers, rows + 2) && ALLOCATE(rebuilder, profile->strings, events + 1) &&
        ALLOCATE(rebuilder, profile->modules, 1) && ALLOCATE(rebuilder, profile->metrics, metric_count) &&
        ALLOCATE(rebuilder, profile->threads, thread_count)) {
        profile->timers[profile->timer_count++] = (struct profile_timer){{"", 0}, "", "", "", 0, 0, 0, 0};
        profile->strings[profile->string_count++].text = "";
        profile->modules[profile->module_count++] = (struct profile_module){"", "", 0, 0, 0};
        add_metrics(rebuilder, sheets, metric_count);
    }
    while (!rebuilder->out_of_memory && profile->thread_count < thread_count) {
        rebuilder->sheets = &sheets[(size_t)profile->thread_count * metric_count];
        add_thread(rebuilder, &profile->threads[profile->thread_count++]);
    }
    add_metadata(rebuilder, file, sheets->metadata);
    return rebuilder->out_of_memory ? FAULT_NO_MEMORY : NULL;
}

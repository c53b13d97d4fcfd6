#include "reader/support/workers.h"

#include "reader/support/progress.h"

#include <sched.h>
#include <stdatomic.h>

enum { MOST_WORKERS = 32, BATCHES_EACH = 16, LARGEST_BATCH = 64 };

struct crew {
    const struct work *work;
    size_t batch;
    atomic_size_t next;
    atomic_uint started;
    struct progress progress;
};

unsigned workers_for(size_t items)
{
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : g_get_num_processors();
    size_t useful = MIN(cores, items);
    return (unsigned)CLAMP(useful, 1, MOST_WORKERS);
}

static void take_items(struct crew *crew, unsigned worker)
{
    const struct work *work = crew->work;
    size_t first;
    while ((first = atomic_fetch_add(&crew->next, crew->batch)) < work->end) {
        for (size_t item = first; item < MIN(first + crew->batch, work->end); item++)
            work->function(work->shared, worker, item);
        if (worker == 0 && work->activity)
            progress_show(&crew->progress, first - work->first, work->end - work->first);
    }
}

static void *help(void *data)
{
    struct crew *crew = data;
    take_items(crew, atomic_fetch_add(&crew->started, 1));
    return NULL;
}

void workers_run(const struct work *work)
{
    size_t batch = (work->end - work->first) / work->workers / BATCHES_EACH;
    struct crew crew = {work, CLAMP(batch, 1, LARGEST_BATCH), work->first, 1, progress_begin(work->activity)};
    GThread *helpers[MOST_WORKERS];
    unsigned count = 0;
    /* Login nodes limit threads and memory: fewer workers then do the same work. */
    while (count + 1 < work->workers && (helpers[count] = g_thread_try_new("worker", help, &crew, NULL)))
        count++;
    take_items(&crew, 0);
    while (count)
        g_thread_join(helpers[--count]);
    progress_end(&crew.progress);
}

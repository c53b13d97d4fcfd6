#include "analyses/waits/history.h"

enum {
    MOST_ENTRIES = 1 << 14,
    LEAST_EPOCHS = 8,
    SUMMARIES_OF_A_LEVEL = 4,
};

/* Of two summaries of the level below. Levels fall from the oldest to the newest. */
struct summary {
    int64_t start, end, wait;
    uint32_t level;
    GArray *entries;
};

static struct summary *summary_at(const struct history *history, unsigned index)
{
    return &g_array_index(history->summaries, struct summary, index);
}

static void absorb(GArray *sums, const struct history_entry *entries, size_t count)
{
    for (unsigned i = 0; i < sums->len; i++)
        g_array_index(sums, struct history_entry, i).node->place = i + 1;
    for (size_t i = 0; i < count; i++) {
        struct work_node *node = entries[i].node;
        if (node->place) {
            g_array_index(sums, struct history_entry, node->place - 1).time += entries[i].time;
        } else {
            g_array_append_val(sums, entries[i]);
            node->place = sums->len;
        }
    }
    for (unsigned i = 0; i < sums->len; i++)
        g_array_index(sums, struct history_entry, i).node->place = 0;
}

static void merge_summaries(struct history *history)
{
    for (unsigned newest = history->summaries->len - 1; newest >= SUMMARIES_OF_A_LEVEL;) {
        unsigned oldest = newest - SUMMARIES_OF_A_LEVEL;
        struct summary *first = summary_at(history, oldest), *second = first + 1;
        if (first->level != summary_at(history, newest)->level)
            return;
        absorb(first->entries, (const struct history_entry *)second->entries->data, second->entries->len);
        first->end = second->end;
        first->wait += second->wait;
        first->level++;
        g_array_unref(second->entries);
        g_array_remove_index(history->summaries, oldest + 1);
        newest = oldest;
    }
}

static void summarise_oldest(struct history *history)
{
    uint32_t epochs = history->epoch_count / 2, entries = history->epochs[epochs].first_entry;
    struct summary summary = {history->epochs[0].start, history->epochs[epochs - 1].end, 0, 0,
                              g_array_new(FALSE, FALSE, sizeof(struct history_entry))};
    for (uint32_t i = 0; i < epochs; i++)
        summary.wait += history->epochs[i].wait;
    absorb(summary.entries, history->entries, entries);
    if (!history->summaries)
        history->summaries = g_array_new(FALSE, FALSE, sizeof summary);
    g_array_append_val(history->summaries, summary);
    merge_summaries(history);

    history->epoch_count -= epochs;
    history->entry_count -= entries;
    if (entries)
        memmove(history->entries, history->entries + entries,
                history->entry_count * sizeof *history->entries);
    for (uint32_t i = 0; i < history->epoch_count; i++) {
        history->epochs[i] = history->epochs[i + epochs];
        history->epochs[i].first_entry -= entries;
    }
}

void history_close_epoch(struct history *history, int64_t start, int64_t end, int64_t wait)
{
    if (history->epoch_count == history->epoch_capacity)
        history->epochs = g_renew(struct epoch, history->epochs,
                                  history->epoch_capacity = MAX(2 * history->epoch_count, 2));
    history->epochs[history->epoch_count++] = (struct epoch){start, end, wait, history->open_entry};
    history->closed++;
    if (history->epoch_count == 2 * history->exact_epochs ||
        (history->entry_count > MOST_ENTRIES && history->epoch_count >= 2 * LEAST_EPOCHS))
        summarise_oldest(history);
    history->open_entry = history->entry_count;
}

void history_free(struct history *history)
{
    for (unsigned i = 0; history->summaries && i < history->summaries->len; i++)
        g_array_unref(summary_at(history, i)->entries);
    if (history->summaries)
        g_array_unref(history->summaries);
    g_free(history->epochs);
    g_free(history->entries);
}

static inline void weigh(const struct history_entry *entries, uint32_t first, uint32_t end, double share,
                         struct work_path **listed)
{
    for (uint32_t i = first; i < end; i++) {
        const struct history_entry *entry = &entries[i];
        struct work_path *path = entry->node->path;
        if (listed && !path->node) {
            path->node = entry->node;
            path->excess = 0;
            path->next_listed = *listed;
            *listed = path;
        }
        path->excess += listed ? share * entry->time : -share * entry->time;
    }
}

static double weigh_summaries(const struct history *history, struct span span, struct work_path **listed)
{
    double waiting = 0;
    for (unsigned i = history->summaries->len; i-- && summary_at(history, i)->end > span.from;) {
        const struct summary *summary = summary_at(history, i);
        int64_t overlap = MIN(summary->end, span.to) - MAX(summary->start, span.from);
        if (overlap <= 0)
            continue;
        double share = (double)overlap / (double)(summary->end - summary->start);
        const struct history_entry *entries = (const struct history_entry *)summary->entries->data;
        weigh(entries, 0, summary->entries->len, share, listed);
        waiting += share * (double)summary->wait;
    }
    return waiting;
}

static inline double weigh_span(const struct history *history, struct span span, struct work_path **listed)
{
    uint64_t later = history->closed - MIN(span.epochs, history->closed);
    uint32_t end = later < history->epoch_count ? history->epoch_count - (uint32_t)later : 0, first = end;
    int64_t waiting = 0;
    for (; first && history->epochs[first - 1].end > span.from; first--) {
        const struct epoch *epoch = &history->epochs[first - 1];
        waiting += epoch->start + epoch->wait > span.from ? epoch->wait : 0;
    }
    if (first < end)
        weigh(history->entries, history->epochs[first].first_entry,
              later ? history->epochs[end].first_entry : history->open_entry, 1, listed);
    return (double)waiting + (!first && history->summaries ? weigh_summaries(history, span, listed) : 0);
}

double history_list(const struct history *history, struct span span, struct work_path **listed)
{
    return weigh_span(history, span, listed);
}

void history_subtract(const struct history *history, struct span span)
{
    weigh_span(history, span, NULL);
}

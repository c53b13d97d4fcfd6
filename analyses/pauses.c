#include "analyses/pauses.h"

#include "reader/support/readable.h"

#include <math.h>

struct pauses pauses_none(void)
{
    return (struct pauses){
        .ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t)), .least = INFINITY, .first = INFINITY};
}

void pauses_add(struct pauses *all, uint32_t rank, const struct profile_pauses *own)
{
    if (!own->count)
        return;
    if (!all->ranks->len || g_array_index(all->ranks, uint32_t, all->ranks->len - 1) != rank)
        g_array_append_val(all->ranks, rank);
    all->least = fmin(all->least, own->time);
    all->most = fmax(all->most, own->time);
    all->first = fmin(all->first, own->first);
    all->count = MAX(all->count, own->count);
    all->by_signal |= own->by_signal;
    all->lasts |= own->lasts;
}

struct pauses pauses_of_model(const struct model *model)
{
    struct pauses all = pauses_none();
    for (const struct model_rank *rank = model->ranks; rank < model->ranks + model->rank_count; rank++)
        for (uint32_t i = 0; i < rank->thread_count; i++)
            pauses_add(&all, rank->rank, &rank->threads[i].process.pauses);
    return all;
}

static void visit(void *all, const struct process *process)
{
    pauses_add(all, process->rank, &process->profile->pauses);
}

struct pauses pauses_of_run(struct run *run, const struct filter *filter)
{
    struct pauses all = pauses_none();
    run_walk(run, filter, &(struct visitor){.visit = visit, .in_order = true}, &all, NULL);
    return all;
}

void pauses_clear(struct pauses *pauses)
{
    g_array_unref(pauses->ranks);
}

char *pauses_describe(const struct pauses *pauses)
{
    if (!pauses->ranks->len)
        return NULL;
    struct phrase least = text_time(pauses->least), most = text_time(pauses->most);
    bool differ = !g_str_equal(least.text, most.text);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Measuring was off on %s for %s%s%s",
                    text_numbered("rank", (const uint32_t *)pauses->ranks->data, pauses->ranks->len).text,
                    differ ? least.text : "", differ ? " to " : "", most.text);
    if (pauses->count > 1)
        g_string_append_printf(text, " in %s%s stretches, the first", pauses->ranks->len > 1 ? "up to " : "",
                               text_count(pauses->count).text);
    else
        g_string_append_c(text, ',');
    if (pauses->first > 0)
        g_string_append_printf(text, " from %s after the start", text_time(pauses->first).text);
    else
        g_string_append(text, " from the start");
    if (pauses->lasts)
        g_string_append(text, pauses->count > 1 ? " and the last to the end" : " to the end");
    g_string_append(text, pauses->by_signal ? "; SIGUSR2 turned it off." : ".");
    return g_string_free(text, FALSE);
}

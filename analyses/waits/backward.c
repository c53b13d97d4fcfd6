#include "analyses/waits/state.h"
#include "reader/trace/replay/agenda.h"
#include "reader/trace/replay/recycler.h"

/* A later wait passes its cost on to the late stream's own waits in a span, in proportion to their
 * lengths. Going back, the rate steps up at the span's end and down at its start. */
struct step {
    struct agenda_item item;
    double change;
};

struct heir {
    uint64_t epoch; /* whose words are being read */
    double rate;
    struct agenda steps; /* by negated time */
};

struct backward {
    struct waits_state *state;
    struct heir *heirs;
    struct recycler spare_steps;
    uint32_t path_stream; /* the critical path holds this stream's epochs below path_end */
    uint64_t path_end;
};

static void add_step(struct backward *pass, struct heir *heir, int64_t time, double change)
{
    struct step *step = recycler_new(&pass->spare_steps, struct step);
    step->change = change;
    agenda_add(&heir->steps, &step->item, -time);
}

static double rate_at(struct backward *pass, struct heir *heir, int64_t time)
{
    while (heir->steps.count && agenda_first(&heir->steps).time <= -time) {
        struct step *step = (struct step *)agenda_first(&heir->steps).item;
        heir->rate += step->change;
        agenda_remove(&heir->steps, &step->item);
        recycler_give(&pass->spare_steps, step);
    }
    if (!heir->steps.count || heir->rate < 0) /* rounding */
        heir->rate = 0;
    return heir->rate;
}

static struct work_node *node_of(const struct backward *pass, union journal_word word)
{
    return pass->state->nodes->pdata[word.node & ~ENDS_EPOCH];
}

static void read_wait(struct backward *pass, union journal_word tag)
{
    struct journal *journal = &pass->state->journal;
    union journal_wait wait;
    for (size_t i = COUNT_OF(wait.words); i--;)
        if (!journal_pop(journal, &wait.words[i]))
            return;
    struct heir *heir = &pass->heirs[wait.stream];
    double sum = MAX((double)wait.delays + wait.late_waits, 1);
    double inherited = tag.time * rate_at(pass, heir, wait.end) / sum;
    union journal_word delay;
    for (uint32_t count = tag.node & ~IS_WAIT_TAG; count-- && journal_pop(journal, &delay.bits);)
        node_of(pass, delay)->long_term += delay.time * inherited;
    if (wait.late_waits > 0) {
        double rate = MIN(tag.time / sum, 1) + inherited;
        add_step(pass, &pass->heirs[wait.late_stream], wait.end, rate);
        add_step(pass, &pass->heirs[wait.late_stream], wait.from, -rate);
    }
    if (wait.stream == pass->path_stream && heir->epoch < pass->path_end && wait.late_epoch) {
        pass->path_stream = wait.late_stream;
        pass->path_end = wait.late_epoch;
    }
}

void waits_go_backward(struct waits_state *state, uint32_t last_stream)
{
    uint32_t count = state->trace->stream_count;
    struct backward pass = {state, g_new0(struct heir, count), {0}, last_stream, UINT64_MAX};
    for (uint32_t i = 0; i < count; i++)
        pass.heirs[i].epoch = state->trackers[i].history.closed;
    for (union journal_word word; journal_pop(&state->journal, &word.bits);) {
        if (word.node & IS_WAIT_TAG) {
            read_wait(&pass, word);
            continue;
        }
        struct work_node *node = node_of(&pass, word);
        uint64_t epoch = pass.heirs[node->stream].epoch -= word.node / ENDS_EPOCH;
        if (node->stream == pass.path_stream && epoch < pass.path_end)
            node->critical += word.time;
    }
    for (uint32_t i = 0; i < count; i++)
        agenda_free(&pass.heirs[i].steps);
    recycler_free(&pass.spare_steps);
    g_free(pass.heirs);
}

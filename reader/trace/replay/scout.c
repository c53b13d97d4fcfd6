/* Receives match in the order in which they were posted, but a wildcard shows what it matched only
 * when it ends. A scout reads ahead of its lane to find out. */
#include "reader/trace/replay/state.h"

enum { FARTHEST = 1 << 16 }; /* doubtful receives that it passes in search of one's end */

struct forecast {
    struct request_link link;
    struct forecast *later;
    enum { FORECAST_OPEN, FORECAST_RECEIVED, FORECAST_VOID } state;
    int32_t peer, tag;
};

struct scout {
    struct trace_cursor cursor;
    struct key_table open;
    struct forecast *oldest, **end; /* those that the lane has yet to reach */
    uint32_t count;
    struct recycler spare;
};

static bool is_wild(const struct event_message *envelope)
{
    return envelope->peer == TRACE_NO_RANK || envelope->tag == TRACE_ANY_TAG;
}

static bool is_doubtful(const struct trace_process *process, const struct event_message *envelope)
{
    return is_wild(envelope) || process->operations & 1U << OPERATION_CANCEL;
}

static bool advance(struct scout *scout)
{
    if (!trace_cursor_next(&scout->cursor))
        return false;
    const struct trace_event *event = &scout->cursor.event;
    if (event->kind == EVENT_RECEIVE_START && is_doubtful(scout->cursor.stream->process, &event->message)) {
        struct forecast *forecast = *scout->end = recycler_new(&scout->spare, struct forecast);
        *forecast = (struct forecast){.state = FORECAST_OPEN};
        scout->end = &forecast->later;
        scout->count++;
        requests_begin(&scout->open, 0, event->message.request, &forecast->link);
    } else if (event->kind >= EVENT_CANCELED && event->kind <= EVENT_RECEIVE && event->message.request) {
        struct forecast *forecast = requests_end(&scout->open, 0, event->message.request);
        if (forecast && event->kind == EVENT_RECEIVE) {
            forecast->state = FORECAST_RECEIVED;
            forecast->peer = event->message.peer;
            forecast->tag = event->message.tag;
        } else if (forecast) {
            forecast->state = FORECAST_VOID;
        }
    }
    return true;
}

static struct scout *send_out(struct replay *replay, uint32_t stream)
{
    struct scout *scout = g_new0(struct scout, 1);
    trace_cursor_open(&scout->cursor, replay->trace, stream);
    scout->open = key_table_new();
    scout->end = &scout->oldest;
    return scout;
}

bool scout_foresee(struct replay *replay, struct lane *lane, struct event_message *envelope)
{
    if (likely(!is_doubtful(lane->party->process, envelope)))
        return true;
    if (!lane->scout)
        lane->scout = send_out(replay, lane->cursor.event.stream);
    struct scout *scout = lane->scout;
    while ((!scout->oldest || scout->oldest->state == FORECAST_OPEN) && scout->count < FARTHEST &&
           advance(scout))
        continue;
    struct forecast *forecast = scout->oldest;
    if (!forecast) /* the file has changed */
        return false;
    if (!(scout->oldest = forecast->later))
        scout->end = &scout->oldest;
    scout->count--;
    bool is_known = forecast->state == FORECAST_RECEIVED;
    if (is_known) {
        envelope->peer = forecast->peer;
        envelope->tag = forecast->tag;
    } else if (forecast->state == FORECAST_OPEN) {
        is_known = !is_wild(envelope);
        if (requests_end(&scout->open, 0, envelope->request) != forecast)
            return false; /* likewise */
    }
    recycler_give(&scout->spare, forecast);
    return is_known;
}

void scout_free(struct scout *scout)
{
    if (!scout)
        return;
    trace_cursor_close(&scout->cursor);
    key_table_free(&scout->open);
    recycler_free(&scout->spare);
    g_free(scout);
}

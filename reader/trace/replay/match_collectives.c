/* The members' calls of one collective meet by its communicator and instance. */
#include "reader/trace/replay/state.h"

/* One communicator. */
struct society {
    int64_t known_from;     /* the time from which all members are in the trace */
    uint64_t end;           /* instances from here on lack a member whose trace has ended */
    uint32_t *joined_until; /* for each member, the instance after its last */
};

struct meeting {
    struct key key;
    enum pattern pattern;
    uint32_t size, arrived, inside;
    /* Of the calls that others may have to wait for. */
    uint32_t givers;
    struct replay_call first, last;
    int64_t ideal_time;
    /* PATTERN_PREFIX: by rank, its call; below `prefix`, the latest of those up to that rank. */
    struct prefix_call {
        struct replay_call call;
        bool has_arrived;
    } * calls;
    uint32_t prefix;
};

static const struct trace_member *members_of(const struct trace_communicator *communicator)
{
    return (const struct trace_member *)communicator->members->data;
}

void collectives_open(struct replay *replay)
{
    const struct trace *trace = replay->trace;
    replay->societies = g_new(struct society, trace->communicator_count);
    for (uint32_t c = 0; c < trace->communicator_count; c++) {
        const struct trace_communicator *communicator = &trace->communicators[c];
        struct society *society = &replay->societies[c];
        *society = (struct society){0, UINT64_MAX, g_new0(uint32_t, communicator->members->len)};
        for (uint32_t m = 0; m < communicator->members->len; m++) {
            const struct party *party = party_of(replay, (int32_t)members_of(communicator)[m].world_rank);
            if (party)
                society->known_from = MAX(society->known_from, party->known_from);
            else
                society->end = 0;
        }
    }
}

void collectives_retire(struct replay *replay, const struct party *party)
{
    const struct trace_process *process = party->process;
    for (uint32_t i = 0; i < process->communicator_count; i++) {
        if (process->communicators[i] == TRACE_NONE)
            continue;
        const struct trace_communicator *communicator =
            &replay->trace->communicators[process->communicators[i]];
        struct society *society = &replay->societies[process->communicators[i]];
        size_t place = (size_t)(trace_member_of(communicator, process->rank) - members_of(communicator));
        society->end = MIN(society->end, society->joined_until[place]);
    }
}

void collectives_close(struct replay *replay)
{
    for (size_t i = 0; i <= replay->meetings.mask; i++)
        if (replay->meetings.slots[i].value)
            g_free(((struct meeting *)replay->meetings.slots[i].value)->calls);
    for (uint32_t c = 0; c < replay->trace->communicator_count; c++)
        g_free(replay->societies[c].joined_until);
    g_free(replay->societies);
}

static struct meeting *find_meeting(struct replay *replay, const struct event_message *call,
                                    enum pattern pattern, uint32_t size)
{
    struct key key = {call->communicator, call->instance};
    struct key_slot *slot = key_table_slot(&replay->meetings, key);
    if (slot->value)
        return slot->value;
    struct meeting *meeting = recycler_new(&replay->spare_meetings, struct meeting);
    *meeting = (struct meeting){.key = key, .pattern = pattern, .size = size};
    if (pattern == PATTERN_PREFIX)
        meeting->calls = g_new0(struct prefix_call, size);
    key_table_fill(&replay->meetings, slot, key, meeting);
    return meeting;
}

static bool is_root(const struct lane *lane)
{
    return lane->cursor.event.message.peer == (int32_t)lane->party->process->rank;
}

static bool gives(const struct lane *lane, enum pattern pattern)
{
    if (pattern == PATTERN_FROM_ROOT)
        return is_root(lane);
    return pattern != PATTERN_TO_ROOT || (!is_root(lane) && lane->cursor.event.message.bytes);
}

static bool takes(const struct lane *lane, enum pattern pattern)
{
    const struct event_message *call = &lane->cursor.event.message;
    if (pattern == PATTERN_TO_ROOT)
        return is_root(lane);
    if (pattern == PATTERN_BARRIER || call->operation == OPERATION_CREATE)
        return true;
    return call->received && (pattern != PATTERN_FROM_ROOT || !is_root(lane));
}

static void add_giver(struct meeting *meeting, const struct replay_call *call)
{
    if (!meeting->givers || call->start < meeting->first.start)
        meeting->first = *call;
    if (!meeting->givers || call->start > meeting->last.start)
        meeting->last = *call;
    meeting->ideal_time = MAX(meeting->ideal_time, call->note.ideal_time);
    meeting->givers++;
}

static void extend_prefix(struct replay *replay, struct meeting *meeting, uint32_t rank,
                          struct replay_call call)
{
    meeting->calls[rank] = (struct prefix_call){call, true};
    for (; meeting->prefix < meeting->size && meeting->calls[meeting->prefix].has_arrived;
         meeting->prefix++) {
        struct replay_call *next = &meeting->calls[meeting->prefix].call;
        replay_wake(replay, replay->lanes[next->stream].party);
        add_giver(meeting, next);
        *next = meeting->last;
        next->note.ideal_time = meeting->ideal_time;
    }
}

static void wake_members(struct replay *replay, const struct trace_communicator *communicator)
{
    for (uint32_t m = 0; m < communicator->members->len; m++)
        replay_wake(replay, party_of(replay, (int32_t)members_of(communicator)[m].world_rank));
}

struct meeting *collectives_join(struct replay *replay, struct lane *lane)
{
    const struct trace_event *event = &lane->cursor.event;
    const struct event_message *call = &event->message;
    if (call->communicator == TRACE_NONE || call->communicator == OWN_TRANSPORT_INDEX)
        return NULL;
    const struct trace_communicator *communicator = &replay->trace->communicators[call->communicator];
    const struct trace_member *member = trace_member_of(communicator, lane->party->process->rank);
    struct society *society = &replay->societies[call->communicator];
    uint32_t size = communicator->members->len;
    enum pattern pattern = operation_pattern(call->operation);
    society->joined_until[member - members_of(communicator)] = call->instance + 1;
    if (pattern == PATTERN_NONE || communicator->is_inter || call->instance >= society->end ||
        event->start < society->known_from ||
        (pattern == PATTERN_PREFIX && (size != communicator->size || member->rank >= size)))
        return NULL;

    struct meeting *meeting = find_meeting(replay, call, pattern, size);
    if (meeting->pattern != pattern || meeting->arrived == size)
        return NULL;
    meeting->arrived++;
    meeting->inside++;
    struct replay_call own = current_call(lane);
    if (pattern == PATTERN_PREFIX) {
        extend_prefix(replay, meeting, member->rank, own);
        return meeting;
    }
    if (gives(lane, pattern))
        add_giver(meeting, &own);
    if (pattern == PATTERN_FROM_ROOT ? is_root(lane) : meeting->arrived == size)
        wake_members(replay, communicator);
    return meeting;
}

void collectives_leave(struct replay *replay, struct meeting *meeting)
{
    if (!meeting || --meeting->inside || meeting->arrived < meeting->size)
        return;
    key_table_empty(&replay->meetings, key_table_slot(&replay->meetings, meeting->key));
    g_free(meeting->calls);
    recycler_give(&replay->spare_meetings, meeting);
}

static bool match_prefix(struct replay *replay, const struct lane *lane, const struct meeting *meeting)
{
    const struct trace_communicator *communicator = &replay->trace->communicators[meeting->key.high];
    uint32_t rank = trace_member_of(communicator, lane->party->process->rank)->rank;
    if (rank >= meeting->prefix)
        return false;
    replay->awaited = meeting->calls[rank].call;
    replay->match =
        (struct replay_match){&replay->awaited, &replay->awaited, replay->awaited.note.ideal_time};
    return true;
}

static bool match_givers(struct replay *replay, const struct lane *lane, const struct meeting *meeting,
                         bool must)
{
    enum pattern pattern = meeting->pattern;
    bool is_complete = pattern == PATTERN_FROM_ROOT ? meeting->givers > 0 : meeting->arrived == meeting->size;
    if (!is_complete && !must)
        return false;
    if (!meeting->givers)
        return true;
    replay->bound = meeting->last;
    replay->awaited = pattern == PATTERN_TO_ROOT ? meeting->first : meeting->last;
    replay->match.awaited = &replay->awaited;
    replay->match.bound = pattern == PATTERN_SOME ? NULL : &replay->bound;
    /* One that ended before the last member came did not need that member. */
    replay->match.ideal_time = meeting->last.start <= lane->cursor.now ? meeting->ideal_time : 0;
    return true;
}

bool collectives_settle(struct replay *replay, struct lane *lane, bool must)
{
    const struct meeting *meeting = lane->meeting;
    bool is_settled = !takes(lane, meeting->pattern) ||
                      (meeting->pattern == PATTERN_PREFIX ? match_prefix(replay, lane, meeting) || must
                                                          : match_givers(replay, lane, meeting, must));
    if (is_settled)
        collectives_leave(replay, g_steal_pointer(&lane->meeting));
    return is_settled;
}

#include "profiler/gate.h"

#include "groups/masks.h"
#include "profiler/stack.h"
#include "profiler/timers.h"

#include <string.h>

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)

struct tarry_gate tarry_gate = {TARRY_ALL_GROUPS, TARRY_ALL_GROUPS};

static tarry_groups enabled = TARRY_ALL_GROUPS, ever_closed;
static bool paused;

bool gate_was_ever_closed(tarry_groups groups)
{
    return !(groups & ~LOAD(ever_closed));
}

/* A timer that is running must still get its stop. Only a lone thread can tell which those are. */
static tarry_groups groups_to_stop(tarry_groups starting)
{
    struct thread *thread = profiler_self.thread;
    if (threads_count() > (thread != NULL))
        return starting | LOAD(tarry_gate.stopping);
    tarry_groups stopping = starting;
    if (thread) {
        FOR_EACH_FRAME(frame, &thread->own_stack)
        {
            tarry_groups groups = timer_numbered(frame->timer & KEY_TIMER_MASK)->handle.groups;
            stopping |= groups & starting || frame->node == NODE_ROOT ? 0 : groups;
        }
    }
    return stopping;
}

/* Repeats until no other thread has changed the inputs meanwhile. */
static void update_gate(void)
{
    for (bool settled = false; !settled;) {
        tarry_groups starting = LOAD(paused) ? 0 : LOAD(enabled);
        __atomic_fetch_or(&ever_closed, ~starting, __ATOMIC_SEQ_CST);
        __atomic_fetch_or(&tarry_gate.stopping, starting, __ATOMIC_SEQ_CST);
        STORE(tarry_gate.starting, starting);
        if (threads_count() <= 1)
            STORE(tarry_gate.stopping, groups_to_stop(starting));
        settled = starting == (LOAD(paused) ? 0 : LOAD(enabled));
    }
}

void tarry_groups_enable(tarry_groups groups)
{
    __atomic_fetch_or(&enabled, groups, __ATOMIC_SEQ_CST);
    update_gate();
}

void tarry_groups_disable(tarry_groups groups)
{
    __atomic_fetch_and(&enabled, ~groups, __ATOMIC_SEQ_CST);
    update_gate();
}

tarry_groups tarry_groups_enabled(void)
{
    return LOAD(enabled);
}

void tarry_groups_select(const char *list)
{
    STORE(enabled, groups_in_list(list ? list : ""));
    update_gate();
}

int tarry_read_arguments(int argc, char *const *argv)
{
    profiler_start();
    for (int i = 1; argv && i < argc && argv[i]; i++) {
        if (strcmp(argv[i], "--profile") != 0)
            continue;
        if (i + 1 < argc && argv[i + 1] && argv[i + 1][0] != '-') {
            tarry_groups_select(argv[i + 1]);
            return i;
        }
        rts_warn("--profile needs a list of groups, such as io+message; all groups stay on");
    }
    return 0;
}

void tarry_pause(void)
{
    STORE(paused, true);
    update_gate();
}

void tarry_resume(void)
{
    profiler_start(); /* which may pause */
    STORE(paused, false);
    update_gate();
}

#include "format/tau/edf.h"

#include "base/macros.h"

static const char *const own_events[] = {
    "60000 TRACER 0 \"EV_INIT\" none",           "60001 TRACER 0 \"FLUSH\" EntryExit",
    "60003 TRACER 0 \"FLUSH_CLOSE\" none",       "60004 TRACER 0 \"FLUSH_INITM\" none",
    "60005 TRACER 0 \"WALL_CLOCK\" none",        "60006 TRACER 0 \"CONT_EVENT\" none",
    "60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par", "60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par",
};

void tau_edf_head(FILE *file, size_t count)
{
    fprintf(file, "%zu dynamic_trace_events\n# FunctionId Group Tag \"Name Type\" Parameters\n",
            1 + count + COUNT_OF(own_events));
    tau_edf_value(file, 0, ".TAU <unknown event>", 0);
}

/* The format has no escapes. */
static void put_name(FILE *file, const char *name)
{
    for (; *name; name++)
        putc_unlocked(*name == '"' ? '\'' : (unsigned char)*name < ' ' ? ' ' : *name, file);
}

void tau_edf_timer(FILE *file, uint32_t index, const char *group, const char *name)
{
    size_t length = 0;
    while ((unsigned char)group[length] > ' ' && group[length] != '|' && group[length] != '"')
        length++;
    fprintf(file, "%d %.*s 0 \"", tau_edf_id(index), length ? (int)length : -1,
            length ? group : "TAU_DEFAULT");
    put_name(file, name);
    fputs(" \" EntryExit\n", file);
}

void tau_edf_value(FILE *file, uint32_t index, const char *name, int only_grows)
{
    fprintf(file, "%d TAUEVENT %d \"", tau_edf_id(index), only_grows);
    put_name(file, name);
    fputs("\" TriggerValue\n", file);
}

void tau_edf_tail(FILE *file)
{
    for (size_t i = 0; i < COUNT_OF(own_events); i++)
        fprintf(file, "%s\n", own_events[i]);
}

/* Words for a trace's parts, and for what it lacks. */
#include "reader/support/readable.h"
#include "reader/trace/trace.h"

#include <stdio.h>

char *trace_process_label(const struct trace_process *process)
{
    return process->context ? g_strdup_printf("rank %u, context %u", process->rank, process->context)
                            : g_strdup_printf("rank %u", process->rank);
}

char *trace_stream_label(const struct trace_stream *stream)
{
    if (stream->flags & THREAD_TRACK && *stream->name)
        return g_strdup(stream->name);
    return *stream->name ? g_strdup_printf("thread %u (%s)", stream->thread, stream->name)
                         : g_strdup_printf("thread %u", stream->thread);
}

uint64_t trace_untraced_calls(const struct trace *trace)
{
    uint64_t calls = 0;
    for (uint32_t i = 0; i < trace->stream_count; i++)
        calls += trace->streams[i].untraced_calls;
    return calls;
}

typedef bool process_test(const struct trace *trace, const struct trace_process *process);

/* "ranks 0-3", or "" if no process passes the test. */
static struct phrase ranks_where(const struct trace *trace, process_test *test)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < trace->process_count; i++) {
        const struct trace_process *process = &trace->processes[i];
        if (test(trace, process) &&
            (!ranks->len || g_array_index(ranks, uint32_t, ranks->len - 1) != process->rank))
            g_array_append_val(ranks, process->rank);
    }
    return ranks->len ? text_numbered("rank", (const uint32_t *)ranks->data, ranks->len)
                      : (struct phrase){""};
}

static bool has_no_trace(const struct trace *trace, const struct trace_process *process)
{
    return !trace_process_of(trace, (int32_t)process->rank) && !process->error;
}

static bool ended_early(G_GNUC_UNUSED const struct trace *trace, const struct trace_process *process)
{
    return process->error;
}

static bool has_wrapped(const struct trace *trace, const struct trace_process *process)
{
    for (uint32_t i = 0; i < process->stream_count; i++)
        if (trace->streams[process->first_stream + i].has_wrapped)
            return true;
    return false;
}

static int first_error(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->process_count; i++)
        if (trace->processes[i].error)
            return trace->processes[i].error;
    return 0;
}

/* "from 2.00 s to 5.00 s after each process's start" */
static char *describe_window(const struct trace_window *window)
{
    struct phrase from = text_time((double)window->from / 1000);
    return window->until == TRACE_NEVER
               ? g_strdup_printf("from %s after each process's start", from.text)
               : g_strdup_printf("from %s to %s after each process's start", from.text,
                                 text_time((double)window->until / 1000).text);
}

GPtrArray *trace_notes(const struct trace *trace)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    struct phrase absent = ranks_where(trace, has_no_trace), early = ranks_where(trace, ended_early),
                  late = ranks_where(trace, has_wrapped);
    if (trace->window.until) {
        g_autofree char *window = describe_window(&trace->window);
        g_ptr_array_add(notes, g_strdup_printf("The trace is limited to the time %s.", window));
    }
    if (*absent.text)
        g_ptr_array_add(notes, g_strdup_printf("There is no trace of %s.", absent.text));
    if (*early.text)
        g_ptr_array_add(notes, g_strdup_printf("The trace of %s ended early: %s.", early.text,
                                               g_strerror(first_error(trace))));
    if (*late.text)
        g_ptr_array_add(notes, g_strdup_printf("The trace of %s holds only its last part.", late.text));
    uint64_t calls = trace_untraced_calls(trace);
    bool is_explained =
        trace->window.until || *early.text || *late.text || problems_leave_gaps(trace->run->problems);
    if (calls)
        g_ptr_array_add(notes, g_strdup_printf("The trace leaves out %s that the profile counts%s.",
                                               text_counted(calls, "call").text,
                                               is_explained ? ""
                                                            : ": economy mode traces no calls, and "
                                                              "TAU_THROTTLE=0 turns it off"));
    if (trace->repaired)
        g_ptr_array_add(notes,
                        g_strdup_printf("Aligning the clocks left %s before the call that it needs; each "
                                        "was moved behind that call.",
                                        text_counted(trace->repaired, "event").text));
    return notes;
}

void trace_print_notes(const struct trace *trace)
{
    g_autoptr(GPtrArray) notes = trace_notes(trace);
    for (unsigned i = 0; i < notes->len; i++)
        fprintf(stderr, "tarry: %s\n", (const char *)notes->pdata[i]);
}

bool trace_fail_as_empty(const struct trace *trace, GError **error)
{
    g_autofree char *path = text_printable(trace->run->path);
    if (first_error(trace))
        return read_fail(error, "the trace of the run in %s could not be written: %s", path,
                         g_strerror(first_error(trace)));
    size_t count;
    const struct problem *problems = problems_list(trace->run->problems, &count);
    if (count && problems[0].kind == PROBLEM_BAD_FILE)
        return read_fail(error, "no trace can be read: %s", problems[0].text);
    if (trace->window.until) {
        g_autofree char *window = describe_window(&trace->window);
        return read_fail(error, "the run in %s has no event in its trace's window, %s", path, window);
    }
    return read_fail(error,
                     "the run in %s has no trace; record one with `tarry run --trace` or TAU_TRACE=1%s", path,
                     trace->run->format == RUN_NATIVE ? "" : " (TAU's own .trc files are not read)");
}

/* TAU's dumps of a profile that is still growing. */
#include "adapters/tau/view.h"
#include "base/draft.h"
#include "profiler/profiler.h"
#include "rts/syscall.h"

#include <Profile/TauFunctions.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int Tau_dump(void)
{
    return Tau_dump_prefix("dump");
}

int Tau_dump_prefix(const char *prefix)
{
    tarry_dump(prefix);
    return 0;
}

struct dated_prefix {
    char text[64];
};

/* As in dump__Thu-Jan-1-12:00:00-2026__; ctime's words are the same in every locale. */
static struct dated_prefix date_prefix(const char *stem)
{
    RTS_KEEP_ERRNO;
    struct dated_prefix prefix;
    char date[32] = "", *rest, *end = stpcpy(prefix.text, stem);
    ctime_r(&(time_t){time(NULL)}, date);
    for (char *word = strtok_r(date, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
        end = stpcpy(stpcpy(end, word == date ? "__" : "-"), word);
    stpcpy(end, "__");
    return prefix;
}

int Tau_dump_incr(void)
{
    struct dated_prefix prefix = date_prefix("dump");
    return Tau_dump_prefix(prefix.text);
}

static bool may_write(const struct view *view)
{
    return view->thread && rts_settings.profile && !rts_is_confined();
}

static void check_written(int error, const char *prefix)
{
    if (error)
        rts_warn("cannot write %s.* in %s: %s", prefix, profiler_folder(), strerror(error));
}

static bool is_wanted(const struct tau_row *row, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (names[i] && (view_compare_names(names[i], row->name) == 0 || view_is_named(row, names[i])))
            return true;
    return false;
}

static void dump_values(const char *const *names, int count, const char *prefix)
{
    VIEW(view);
    if (!may_write(&view))
        return;
    struct tau_table *table = &view.table;
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (is_wanted(&table->rows[row], names, count))
            table->rows[kept++] = table->rows[row];
    }
    table->row_count = kept;
    check_written(tau_write_table(profiler_folder(), prefix, &view.profile, view.thread, table), prefix);
}

void Tau_dump_function_values(const char *const *names, int count)
{
    dump_values(names, count, "sel_dump");
}

void tarry_tau_dump_values_incr(const char *const *names, int count)
{
    struct dated_prefix prefix = date_prefix("sel_dump");
    dump_values(names, count, prefix.text);
}

static int write_names(const struct view *view, const char *prefix)
{
    RTS_OWN_WORK;
    char *text = NULL, path[PATH_MAX];
    size_t size = 0;
    FILE *list = open_memstream(&text, &size);
    if (!list)
        return errno;
    fprintf(list, "number of functions %u\n", view->profile.timer_count - 1);
    for (uint32_t timer = 1; timer < view->profile.timer_count; timer++) {
        for (const char *c = view->profile.timers[timer].name.text; *c; c++)
            putc(*c == '\n' || *c == '\r' ? ' ' : *c, list);
        putc('\n', list);
    }
    int error = fclose(list) ? errno : 0;
    if (snprintf(path, sizeof path, "%s/%s.%d.%d.%u", profiler_folder(), prefix, tarry_node(),
                 tarry_context(), view->thread->number) >= (int)sizeof path)
        error = ENAMETOOLONG;
    if (!error)
        error = draft_write_file(path, text, size);
    free(text);
    return error;
}

void Tau_dump_function_names(void)
{
    static const char prefix[] = "dump_functionnames_n,c,t";
    VIEW(view);
    if (may_write(&view))
        check_written(write_names(&view, prefix), prefix);
}

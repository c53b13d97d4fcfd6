#include "adapters/tau/view.h"

#include "profiler/profiler.h"

#include <string.h>

void view_open(struct view *view)
{
    uint32_t number = (uint32_t)tarry_thread();
    if (profiler_snapshot(&view->profile))
        for (uint32_t i = 0; i < view->profile.thread_count; i++)
            if (view->profile.threads[i].number == number)
                view->thread = &view->profile.threads[i];
    if (view->thread && tau_table_build(&view->table, &view->profile, view->thread))
        return;
    profile_free(&view->profile);
    *view = (struct view){0};
}

void view_close(struct view *view)
{
    profile_free(&view->profile);
}

int view_compare_names(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    bool left_ends = !left[strspn(left, " ")], right_ends = !right[strspn(right, " ")];
    if (left_ends || right_ends)
        return right_ends - left_ends;
    return (unsigned char)*left - (unsigned char)*right;
}

bool view_is_named(const struct tau_row *row, const char *name)
{
    size_t length = name ? strlen(name) : 0;
    if (!name || !row->timer || strncmp(row->name, name, length) != 0 || row->name[length] != ' ')
        return false;
    const tarry_timer *timer = tarry_timer_by_id(row->timer - 1);
    return timer && strcmp(tarry_timer_describe(timer).name, name) == 0;
}

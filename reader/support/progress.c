#include "reader/support/progress.h"

#include "reader/team/team.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DELAY = G_USEC_PER_SEC, REFRESH_DELAY = G_USEC_PER_SEC / 5 };

struct progress progress_begin(const char *activity)
{
    bool watched = isatty(STDERR_FILENO) && team_place() == 0;
    return (struct progress){activity, watched ? g_get_monotonic_time() + FIRST_DELAY : G_MAXINT64, 0};
}

void progress_show(struct progress *progress, uint64_t done, uint64_t all)
{
    gint64 now = g_get_monotonic_time();
    if (now < progress->due || !all)
        return;
    progress->due = now + REFRESH_DELAY;
    progress->width =
        fprintf(stderr, "\r%s: %2d%%", progress->activity, (int)(100 * (double)done / (double)all));
}

void progress_end(struct progress *progress)
{
    if (progress->width > 0)
        fprintf(stderr, "\r%*s\r", progress->width, "");
}

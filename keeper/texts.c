#include "keeper/texts.h"

#include "format/tau/output.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_HELPERS = 15 };

struct share {
    struct text_job *jobs;
    size_t count, next;
};

static void *work(void *argument)
{
    struct share *share = argument;
    struct profile profile = {0};
    for (size_t i; (i = __atomic_fetch_add(&share->next, 1, __ATOMIC_RELAXED)) < share->count;) {
        struct text_job *job = &share->jobs[i];
        if (job->image)
            job->error = profile_decode(&profile, job->image, job->image->used)
                             ? EBADMSG
                             : tau_write_wished(keeper.plan.folder, &profile, job->wishes);
        free(job->image);
    }
    profile_free(&profile);
    return NULL;
}

void texts_write(struct text_job *jobs, size_t count)
{
    struct share share = {jobs, count, 0};
    pthread_t helpers[MOST_HELPERS];
    size_t wanted = 0, started = 0;
    for (size_t i = 0; i < count; i++)
        wanted += jobs[i].image != NULL;
    while (started + 1 < wanted && started < MOST_HELPERS &&
           keeper_start_thread(&helpers[started], work, &share))
        started++;
    work(&share);
    while (started)
        pthread_join(helpers[--started], NULL);
}

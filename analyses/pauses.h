/* The stretches in which measuring was off, over the ranks of a run. Times are in microseconds. */
#ifndef TARRY_ANALYSES_PAUSES_H
#define TARRY_ANALYSES_PAUSES_H

#include "reader/model/model.h"

struct pauses {
    GArray *ranks;      /* that had any: ascending uint32_t */
    double least, most; /* that one process was paused in all */
    double first;       /* the earliest beginning, since its process's start */
    uint32_t count;     /* the most stretches of one process */
    bool by_signal;     /* SIGUSR2 began some */
    bool lasts;         /* some run to the end of the data */
};

struct pauses pauses_none(void);
/* Ranks come in ascending order. */
void pauses_add(struct pauses *all, uint32_t rank, const struct profile_pauses *own);
struct pauses pauses_of_model(const struct model *model);
/* For commands that have no model: it reads the run's profiles. */
struct pauses pauses_of_run(struct run *run, const struct filter *filter);
void pauses_clear(struct pauses *pauses);

/* One sentence, or NULL if there were none; g_free it. */
char *pauses_describe(const struct pauses *pauses);

#endif

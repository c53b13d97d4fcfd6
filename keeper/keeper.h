/* The keeper does for a host's processes all that would take a thread, malloc or a disk. It believes nothing
 * that they can write: where its files go is in the plan, and every size and offset is checked. */
#ifndef TARRY_KEEPER_KEEPER_H
#define TARRY_KEEPER_KEEPER_H

#include "format/clock.h"
#include "format/spool.h"

#include <pthread.h>

extern struct keeper {
    const char *program, *spool; /* absolute paths */
    int folder;                  /* the spool, open */
    struct spool_hub *hub;
    struct spool_plan plan;
    uint32_t generation;
    struct image_clock start;
    uint64_t predecessor_ticks; /* when the keeper before was last seen; 0 if there was none */
} keeper;

static inline uint64_t keeper_ticks(void)
{
    return keeper.plan.clock_is_counter ? clock_counter() : (uint64_t)clock_nanoseconds(CLOCK_MONOTONIC);
}

/* Wakes the thread that makes the rounds. Safe in a signal handler. */
void hub_ring(struct spool_hub *hub);
/* Wakes those who wait for the keeper. */
void hub_answer(struct spool_hub *hub);
/* Returns when `word` has changed, or after a while. */
void hub_wait(uint32_t *word, uint32_t seen, int64_t nanoseconds);
/* Maps the hub of an open spool and reads its plan; NULL if it is not whole, or of another build. */
struct spool_hub *hub_open(int folder, struct spool_plan *plan);

bool keeper_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);
/* The symbol of libtarry-NAME.so, or NULL. */
void *keeper_plugin(const char *name, const char *symbol);

/* rounds.c: returns when the job is over. */
void rounds_run(void);
/* Has everything written now. Safe in a signal handler. */
void rounds_hurry(void);

/* ticker.c: the coarse clock of economy mode. */
void ticker_start_if_wanted(void);
void ticker_stop(void);

/* recovery.c: spools whose keeper was killed. */
/* Returns when the files of the runs that write to this folder are up to date. */
void recovery_flush(const char *folder);
void recovery_sweep(void);

#endif

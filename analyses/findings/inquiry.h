/* Shared by the files that look for findings. */
#ifndef TARRY_ANALYSES_FINDINGS_INQUIRY_H
#define TARRY_ANALYSES_FINDINGS_INQUIRY_H

#include "analyses/findings/findings.h"
#include "reader/support/readable.h"

#define IMBALANCE_ADVICE "Share this work out more evenly."
#define SERIAL_ADVICE "Share this work out to remove the load imbalance, or overlap it with other work."

/* Of the runtime: what a finding must cost to be listed. */
#define LEAST_SHARE 0.10

struct inquiry {
    const struct model *model;
    const struct workload *workload;
    const struct placement *placement;
    double least_saving;      /* under this, nothing stands out */
    double jitter;            /* what the scheduler may cause by itself */
    double explained_waiting; /* of the busiest rank in MPI, for which a finding gives the cause */
    GArray *findings;
    GStringChunk *strings; /* the parts of sentences */
};

void inquire_ranks(struct inquiry *inquiry);
/* In its place, where the workload is uneven. */
void inquire_across_gaps(struct inquiry *inquiry);
/* `in_totals` is the imbalance that the ranks' totals show. Returns whether its findings cover that. */
bool inquire_phases(struct inquiry *inquiry, double in_totals);
void inquire_threads(struct inquiry *inquiry);
void inquire_io(struct inquiry *inquiry);
/* After the others, since it reports the waiting that they leave unexplained. */
void inquire_messages(struct inquiry *inquiry);
/* Last, since it speaks only if no other finding has a cost. */
void inquire_efficiency(struct inquiry *inquiry);

/* Of the busiest rank's time in MPI, the share that other programs do not account for. */
double inquiry_own_share(const struct inquiry *inquiry);

/* Adds "SUBJECT costs 41% (3.4 s): EVIDENCE.", or with no saving "SUBJECT: EVIDENCE.".
 * Takes over finding.ranks, which may be NULL. */
void inquiry_add(struct inquiry *inquiry, struct finding finding, const char *subject, const char *evidence,
                 ...) G_GNUC_PRINTF(4, 5);

/* These strings last as long as the inquiry. */
const char *inquiry_format(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "`force`"; for the root, "code outside any timer". */
const char *inquiry_name(struct inquiry *inquiry, const char *name);
/* A time of the timer or function whose name in the model this is, marked if it is an estimate. */
const char *inquiry_time(struct inquiry *inquiry, const char *name, double time);
/* "MPI_Send at comm.cpp:512", from finding->call and finding->site. */
const char *inquiry_call(struct inquiry *inquiry, const struct finding *finding);

/* Useful time without POSIX I/O, which has its own finding. */
double load_computing(const struct rank_load *load);
bool timer_is_computation(const struct model_timer *timer);
/* The mean over all ranks but the one with the maximum. */
double inquiry_on_other_ranks(const struct inquiry *inquiry, const struct spread *time);
bool inquiry_is_on_one_rank(const struct inquiry *inquiry, const struct spread *time);

struct phrase ranks_phrase(const GArray *ranks);
GArray *ranks_of_one(uint32_t rank);

/* Sets finding->call and finding->site to the MPI call, other than MPI_Init and MPI_Finalize, whose
 * time weighs most, among those whose `mask` of TIMER_ flags equals `flags`. Returns it, or NULL. */
const struct model_timer *inquiry_blame_call(const struct inquiry *inquiry, struct finding *finding,
                                             uint32_t mask, uint32_t flags,
                                             double (*weigh)(const struct spread *time));

#endif

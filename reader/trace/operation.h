/* What an MPI call does, as far as traces care, from its timer's name. */
#ifndef TARRY_READER_TRACE_OPERATION_H
#define TARRY_READER_TRACE_OPERATION_H

enum operation {
    OPERATION_OTHER,
    OPERATION_INIT,
    OPERATION_FINALIZE,
    OPERATION_POLL, /* may complete a request, but never waits */
    OPERATION_CANCEL,
    OPERATION_PCONTROL,
    /* Collectives, blocking or not. */
    OPERATION_BARRIER,
    OPERATION_CREATE, /* of a communicator */
    OPERATION_BCAST,
    OPERATION_SCATTER,
    OPERATION_SCATTERV,
    OPERATION_REDUCE,
    OPERATION_GATHER,
    OPERATION_GATHERV,
    OPERATION_ALLREDUCE,
    OPERATION_ALLGATHER,
    OPERATION_ALLGATHERV,
    OPERATION_ALLTOALL,
    OPERATION_ALLTOALLV,
    OPERATION_ALLTOALLW,
    OPERATION_REDUCE_SCATTER,
    OPERATION_REDUCE_SCATTER_BLOCK,
    OPERATION_SCAN,
    OPERATION_EXSCAN,
    OPERATION_COUNT,
};

/* Who waits for whom in a collective. */
enum pattern {
    PATTERN_NONE,
    PATTERN_BARRIER,
    PATTERN_ALL,       /* none that receives data ends before all have begun */
    PATTERN_SOME,      /* the same, unless counts of 0 let it go early */
    PATTERN_FROM_ROOT, /* the others wait for the root */
    PATTERN_TO_ROOT,
    PATTERN_PREFIX, /* each waits for the ranks below it */
};

enum operation operation_of(const char *timer_name);
enum pattern operation_pattern(enum operation operation);

#endif

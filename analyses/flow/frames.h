/* The pipelines of a run: their last frames, and what each stage costs.
 * Times are microseconds, and moments count from the pipeline's earliest start. */
#ifndef TARRY_ANALYSES_FLOW_FRAMES_H
#define TARRY_ANALYSES_FLOW_FRAMES_H

#include "reader/runs/walk.h"

/* Percentiles are by nearest rank. All NAN if there was nothing to measure. */
struct latency {
    double mean, median, p99, worst;
};

struct frame_event {
    uint64_t frame;
    double start, end;
    const char *device_type; /* "" for none */
    int32_t device_id;
    uint32_t rank, context;
    uint32_t stage; /* index */
    uint32_t lane;  /* events of one process, stage and lane never overlap */
    bool open;      /* as in struct stage_call; in no latency */
};

struct frame_stage {
    const char *name;
    const char *devices; /* as in "DSP 0, DSP 1"; "" for none */
    uint64_t finished, open;
    struct latency latency;
    uint32_t concurrency; /* the most frames in it at once */
    double time;          /* summed over its finished events */
    double busy;          /* share of the pipeline's span in which it held a frame */
    double overlap;       /* share of that in which another stage held one too */
    double throughput;    /* frames a second that left it, over the pipeline's span */
    double capacity;      /* frames a second that it could take: concurrency / mean latency */
};

struct frame_pipeline {
    const char *name;
    uint32_t ring_frames, process_count;
    uint64_t frame_count,
        finished_frames;        /* none of its events is open; in a killed run, it passed the last stage */
    double span;                /* from the first start to the last end */
    double throughput;          /* finished frames a second */
    struct latency latency;     /* of a finished frame, from its first start to its last end */
    double overlap;             /* share of the working time in which two or more stages worked */
    int limiting;               /* the stage with the most time over concurrency, or -1 */
    struct frame_stage *stages; /* in the order in which they were made */
    struct frame_event *events; /* by frame, then start; by process first if each numbers its own */
    size_t stage_count, event_count;
};

/* Pipelines of one name on several processes are one. Where two of them ran the same frame through
 * the same stage, each process is taken to number frames of its own. */
struct frames {
    struct frame_pipeline *pipelines;
    size_t count; /* 0 if the run has none */
    GStringChunk *strings;
    bool any_sound; /* some process had no bad record */
};

/* A process with an unsound record is left out and added to run->problems. */
struct frames *frames_analyse(struct run *run, const struct filter *filter, GError **error);
void frames_free(struct frames *frames);

#endif

/* Pipelines in the image. They are numbered from 1 in file order, and come before their stages. */
#ifndef TARRY_FORMAT_PIPELINE_H
#define TARRY_FORMAT_PIPELINE_H

#include "format/image.h"

#define PIPELINE_GROUP "PIPELINE" /* of their timers */

enum { IMAGE_PIPELINE = IMAGE_FIRST_PIPELINE_KIND, IMAGE_STAGE };

enum { PIPELINE_DEFAULT_FRAMES = 1024, PIPELINE_MAX_FRAMES = 1 << 20 };

struct image_pipeline {
    struct image_record record;
    image_string_id name;
    uint32_t frames; /* readers take this many, by their latest start or end; rings may hold more */
};

/* One frame in one stage. A slot is free while `start` is 0: it is cleared first and stored last. */
struct image_stage_call {
    uint64_t frame;
    uint64_t start, end;         /* ticks; end is 0 while the stage runs */
    image_string_id device_type; /* 0 for none */
    int32_t device_id;
};

struct image_stage {
    struct image_record record;
    uint32_t pipeline;
    image_string_id name;
    struct image_stage_call ring[]; /* to the record's end, in no order */
};

#endif

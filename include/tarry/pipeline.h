/* Pipelines: frames pass through named stages, and `tarry frames` shows the last of them.
 * Part of tarry.h. Every function takes NULL in place of a pipeline or a stage, and then does nothing. */
#ifndef TARRY_PIPELINE_H
#define TARRY_PIPELINE_H

#include "../tarry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tarry_pipeline tarry_pipeline;
typedef struct tarry_stage tarry_stage;

/* A kind of device, such as "DSP", and which one of that kind. */
typedef uint64_t tarry_device;
#define TARRY_NO_DEVICE 0U
TARRY_API tarry_device tarry_device_find(const char *type, int id);

/* The one pipeline of this name, made on first use with a ring for the last `frames` frames:
 * 1,024 if that is 0, and at most 1,048,576. NULL if memory ran out. */
TARRY_API tarry_pipeline *tarry_pipeline_find(const char *name, size_t frames);
/* The pipeline's one stage of this name. Its ring takes 32 bytes a frame. NULL if memory ran out. */
TARRY_API tarry_stage *tarry_stage_find(tarry_pipeline *pipeline, const char *name);

/* The program numbers its frames, in steps of any one size. Many frames may be in a stage at once,
 * and any thread may end what another began. Beginning a frame again replaces its earlier times. */
TARRY_API void tarry_stage_begin(tarry_stage *stage, uint64_t frame, tarry_device device);
/* Does nothing for a frame that has not begun, has ended, or has left the ring. */
TARRY_API void tarry_stage_end(tarry_stage *stage, uint64_t frame);
/* Forgets the frame's start and end in this stage, as for a frame that was dropped. */
TARRY_API void tarry_stage_reset(tarry_stage *stage, uint64_t frame);

#ifdef __cplusplus
}
#endif

#endif

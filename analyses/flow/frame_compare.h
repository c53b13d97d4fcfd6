/* Compares a pipeline's output with a reference, frame by frame, in constant memory. */
#ifndef TARRY_ANALYSES_FLOW_FRAME_COMPARE_H
#define TARRY_ANALYSES_FLOW_FRAME_COMPARE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { FIRST_DIFFERENCES = 4 };

struct frame_difference {
    uint64_t frame;
    uint64_t count; /* of bytes that differ */
    struct {
        uint64_t offset; /* in the frame */
        uint8_t output, reference;
    } first[FIRST_DIFFERENCES];
};

/* Frames are compared as far as both files reach. */
struct comparison_totals {
    uint64_t output_size, reference_size;
    uint64_t frames, differing_frames, differing_bytes;
};

struct comparison;

/* A frame size of 0 makes each file one frame. Either file may be a pipe. */
struct comparison *comparison_open(const char *output, const char *reference, uint64_t frame_size,
                                   GError **error);
/* The next frame that differs; false after the last. */
bool comparison_next(struct comparison *comparison, struct frame_difference *difference);
/* After the last frame. Fails if a file could not be read to its end. */
bool comparison_close(struct comparison *comparison, struct comparison_totals *totals, GError **error);

#endif

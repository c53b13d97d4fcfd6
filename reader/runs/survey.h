/* The profiles in a folder, or one of them, with their heads. Private to the reader. */
#ifndef TARRY_READER_RUNS_SURVEY_H
#define TARRY_READER_RUNS_SURVEY_H

#include "reader/runs/head.h"

#define USUAL_PREFIX "profile"

struct survey {
    char *folder, *native_folder; /* to which the heads' names are relative */
    GArray *heads;
    GStringChunk *names;
    struct run_file definitions; /* see run_storage */
    bool one_file;               /* one file was asked for, so no rank is missing */
    const char *metric;          /* see struct run */
};

/* Each fills in a survey that starts as zeroes, or returns a fault of the path. */
const char *survey_folder(struct survey *survey, const char *path, const char *prefix);
const char *survey_file(struct survey *survey, const char *path, enum run_format format);
void survey_clear(struct survey *survey);

const char *survey_folder_of(const struct survey *survey, enum run_format format);

#endif

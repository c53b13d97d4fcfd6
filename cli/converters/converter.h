/* What tau_treemerge.pl and tau2otf2 share. Both read Tarry's own trace, where TAU's read .trc files. */
#ifndef TARRY_CLI_CONVERTERS_CONVERTER_H
#define TARRY_CLI_CONVERTERS_CONVERTER_H

#include "reader/runs/run.h"

/* Takes the options out of argv. */
bool converter_read_options(int *argc, char ***argv, const char *arguments, const char *summary,
                            const GOptionEntry *options, GError **error);
/* The newest run in the folder; if it has none, that in $TRACEDIR or $PROFILEDIR. */
struct run *converter_open_run(const char *folder, GError **error);
/* Prints the run's problems and the error, frees both, and returns the exit status. */
int converter_finish(struct run *run, GError *error);

#endif

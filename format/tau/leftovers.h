/* Text profiles of an earlier run that this one will not overwrite. Other readers would count them
 * as part of this run, so they move into the folder of native files. */
#ifndef TARRY_FORMAT_TAU_LEFTOVERS_H
#define TARRY_FORMAT_TAU_LEFTOVERS_H

#include "format/profile.h"

void leftovers_move_aside(const char *top, const struct profile *profile);

#endif

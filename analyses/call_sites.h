/* MPI's call sites as the user thinks of them: by line of source, not by address. */
#ifndef TARRY_ANALYSES_CALL_SITES_H
#define TARRY_ANALYSES_CALL_SITES_H

#include "reader/model/model.h"

/* Of struct model_call_site, for the selected timers. Where the compiler has made several calls of
 * one line they are added up; the maximum over ranks is then that of the largest. */
GArray *call_sites_by_line(const struct model *model);

/* "solver.c:120", or "libfoo.so+0x1234" if the line is unknown. Free it with g_free. */
char *call_site_position(const struct model_place *place);

#endif

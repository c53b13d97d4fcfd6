#ifndef TARRY_VIEWS_EXPORT_OTF2_EXPORT_H
#define TARRY_VIEWS_EXPORT_OTF2_EXPORT_H

#include "views/export/export.h"

/* NAME.otf2, NAME.def and NAME/ in the job's folder. They take the place of an archive of that name
 * once they are whole. */
bool export_otf2_named(const struct export_job *job, const char *name, GError **error);

#endif

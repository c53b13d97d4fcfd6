/* A call path as one text: "main => solve => MPI_Recv()". */
#ifndef TARRY_VIEWS_OUTPUT_CALL_PATH_H
#define TARRY_VIEWS_OUTPUT_CALL_PATH_H

#include "views/output/output.h"

/* `names` begins with the outermost. Text has brief names, and "..." for the outer calls that do not
 * fit into `room` columns. Free it with g_free. */
char *call_path_text(const struct output *out, const char *const *names, size_t count, int room);

#endif

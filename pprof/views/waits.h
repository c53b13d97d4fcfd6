/* `tarry waits`. */
#ifndef TARRY_PPROF_VIEWS_WAITS_H
#define TARRY_PPROF_VIEWS_WAITS_H

#include "pprof/analyses/waits.h"
#include "pprof/output/output.h"
#include "pprof/views/order.h"

void view_waits(struct output *out, const struct waits *waits, const struct filter *filter,
                const struct order *order);

#endif

/* `tarry waits`. */
#ifndef TARRY_VIEWS_WAITS_WAITS_H
#define TARRY_VIEWS_WAITS_WAITS_H

#include "analyses/waits/waits.h"
#include "views/order.h"
#include "views/output/output.h"

void view_waits(struct output *out, const struct waits *waits, const struct filter *filter,
                const struct order *order);

#endif

/* Ratios that a run's counters allow, such as instructions per cycle. */
#ifndef TARRY_ANALYSES_RATIOS_H
#define TARRY_ANALYSES_RATIOS_H

#include "reader/model/model.h"

struct ratio {
    const char *key, *title;
    bool is_share;
    uint32_t above, below; /* counters; `below` is MODEL_NONE for time */
    double scale;
};

/* An array of struct ratio. */
GArray *ratios_available(const struct model *model);
/* Of a timer's exclusive figures; NAN if the divisor is 0. */
double ratio_value(const struct ratio *ratio, const struct model_timer *timer);

#endif

/* All that `tarry report` concludes from a run, for any view to show. */
#ifndef TARRY_ANALYSES_REPORT_H
#define TARRY_ANALYSES_REPORT_H

#include "analyses/endings.h"
#include "analyses/findings/findings.h"
#include "analyses/trust.h"

struct report {
    const struct model *model;
    struct workload workload; /* with the efficiencies */
    struct placement placement;
    GArray *endings;  /* of struct ending_group */
    GArray *findings; /* of struct finding; see also findings_verdict */
    struct trust trust;
    struct spread peak_memory; /* bytes, over the ranks that say */
};

/* The model outlives the report. */
struct report report_make(const struct model *model);
void report_clear(struct report *report);

#endif

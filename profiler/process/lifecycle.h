/* Starting the profiler, and the observers that want to know. */
#ifndef TARRY_PROFILER_PROCESS_LIFECYCLE_H
#define TARRY_PROFILER_PROCESS_LIFECYCLE_H

#include "profiler/profiler.h"

#include <linux/filter.h>

/* False inside Tarry's own critical work, which may call instrumented code such as a malloc. */
bool lifecycle_may_measure(void);

/* In a forked child: it is a candidate if its parent was one, or was measured. */
void lifecycle_forked(void);
/* Before the program installs a seccomp filter; NULL for the strict mode. */
void lifecycle_confine(const struct sock_fprog *filter);

const struct observer *lifecycle_observers(void);

#define FOR_EACH_OBSERVER(hook, ...)                                                                       \
    for (const struct observer *observer_ = lifecycle_observers(); observer_; observer_ = observer_->next) \
        if (observer_->hook)                                                                               \
    observer_->hook(__VA_ARGS__)

#endif

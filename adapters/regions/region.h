/* Sites and each thread's stack of open regions, for the adapters that are built on regions. */
#ifndef TARRY_ADAPTERS_REGIONS_REGION_H
#define TARRY_ADAPTERS_REGIONS_REGION_H

#include "adapters/regions/forward.h"
#include "profiler/profiler.h"

struct backend {
    void (*wait)(void *data);
    void *data;
};

struct tarry_site {
    tarry_timer *timer;            /* NULL if memory ran out */
    unsigned flags;                /* as in tarry/regions.h */
    bool is_plain;                 /* its regions need nothing but the timer, while no limit is set */
    const struct backend *backend; /* only under TARRY_DEVICE_SYNC */
    void *forwarded;               /* its name at the ITT collector, or NULL */
    /* Called as a region ends, if its `data` is not NULL. `ticks` is 0 if it was not timed. */
    void (*ended)(void *data, uint64_t ticks);
};

enum region_state {
    REGION_TIMED = 1,
    REGION_SKIPS_NESTED = 2,
    REGION_CAREFUL = 4,  /* the site's back end, forwarded name and hook apply at its end */
    REGION_ADOPTED = 8,  /* releases a parent at its end */
    REGION_FOREIGN = 16, /* begun through ITT */
};

struct open_region {
    const struct tarry_site *site;
    tarry_timer *timer;
    uint32_t children;
    uint16_t state, library_depth;
    void *data; /* only with REGION_CAREFUL */
};

struct region_policy {
    unsigned library_depth, children; /* limits, or 0 */
    bool has_limits;
    const struct forwarder *forwarder;
};
extern struct region_policy region_policy;

/* Reads the settings, the first time. */
void regions_start(void);

/* A site whose timer is the one of this name. `group` may be NULL. */
struct tarry_site region_shared_site(const char *name, unsigned flags, const char *group,
                                     uint32_t timer_flags) TARRY_PRIVATE(region_shared_site);

/* Begins a region whose `data` may be set, and gives the ticks of its start if it is timed. NULL if
 * memory ran out. Regions returned here are valid until the thread begins or ends another. */
struct open_region *region_begin(const struct tarry_site *site, uint64_t *start) TARRY_PRIVATE(region_begin);
/* The innermost open region, or NULL. */
struct open_region *region_innermost(void) TARRY_PRIVATE(region_innermost);
/* End the innermost region of this site, or with this state, if there is one. */
void region_end_site(const struct tarry_site *site);
void region_end_state(enum region_state state) TARRY_PRIVATE(region_end_state);
/* Frees the calling thread's stack. */
void region_stack_release(void);

/* As profiler_track_record, on the track in *track, which is made if that is NULL. */
void spans_record(struct thread **track, const char *track_name, const tarry_span *span, uint64_t end);

#endif

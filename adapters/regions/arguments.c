/* Typed arguments, for the trace and for an ITT collector. */
#include "adapters/regions/region.h"
#include "profiler/trace/trace.h"

enum destination { TO_TRACE = 1, TO_COLLECTOR = 2 };

/* Nowhere if the open region was left out: the argument would seem to be its parent's. */
static unsigned destinations(void)
{
    if (likely(!trace_is_on() && !rts_settings.itt_forward))
        return 0;
    const struct open_region *region = region_innermost();
    if (region && !(region->state & REGION_TIMED))
        return 0;
    return (trace_is_on() ? TO_TRACE : 0) | (region && region->site->forwarded ? TO_COLLECTOR : 0);
}

static const char *or_null(const char *text)
{
    return text ? text : "(null)";
}

static image_string_id name_id(const char *name)
{
    return profiler_string_of(or_null(name));
}

void tarry_argument_int64(const char *name, int64_t value)
{
    unsigned to = destinations();
    if (to & TO_TRACE)
        trace_whole_argument(name_id(name), value);
    if (to & TO_COLLECTOR)
        region_policy.forwarder->whole_argument(or_null(name), value);
}

void tarry_argument_int(const char *name, int value)
{
    tarry_argument_int64(name, value);
}

void tarry_argument_double(const char *name, double value)
{
    unsigned to = destinations();
    if (to & TO_TRACE)
        trace_real_argument(name_id(name), value);
    if (to & TO_COLLECTOR)
        region_policy.forwarder->real_argument(or_null(name), value);
}

void tarry_argument_string(const char *name, const char *value)
{
    unsigned to = destinations();
    if (to & TO_TRACE)
        trace_text_argument(name_id(name), value);
    if (to & TO_COLLECTOR)
        region_policy.forwarder->text_argument(or_null(name), or_null(value));
}

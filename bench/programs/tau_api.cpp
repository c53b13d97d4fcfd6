// TAU's timers by name, its scoped timers, and the rarer kinds.
#include "measure.h"

#include <TAU.h>
#include <string>

#define LOOP(name, ...)                    \
    static void name(long count)           \
    {                                      \
        for (long i = 0; i < count; i++) { \
            __VA_ARGS__;                   \
            __asm__ volatile("");          \
        }                                  \
    }

enum { NAMES = 1000, ORDER = 1 << 14 };
static std::string names[NAMES];
static const char *order[ORDER];
static const std::string long_name = "Solver<double, 3>::apply_preconditioner(Vector<double> const&) const";

static void by_name(const char *name)
{
    TAU_START(name);
    TAU_STOP(name);
}

LOOP(bare, (void)0)
LOOP(literal, TAU_START("solve"); TAU_STOP("solve"))
LOOP(string, TAU_START(long_name); TAU_STOP(long_name))
LOOP(many, by_name(order[i % ORDER]))
LOOP(function, Tau_start("solve"); Tau_stop("solve"))
LOOP(scoped, TAU_PROFILE("scoped", "void ()", TAU_USER))
LOOP(typed, TAU_TYPE_STRING(type, CT(count) + " ()"); TAU_PROFILE("typed", type, TAU_USER))
LOOP(scoped_off, TAU_PROFILE("off", "", TAU_VIZ))
LOOP(handle_off, TAU_PROFILE_TIMER(timer, "off", "", TAU_VIZ); TAU_PROFILE_START(timer);
     TAU_PROFILE_STOP(timer))
LOOP(phase, TAU_STATIC_PHASE_START("phase"); TAU_STATIC_PHASE_STOP("phase"))
LOOP(dynamic, TAU_PROFILE_TIMER_DYNAMIC(timer, "dynamic", "", TAU_USER); TAU_PROFILE_START(timer);
     TAU_PROFILE_STOP(timer))
LOOP(mapping, TAU_MAPPING_OBJECT(timer); TAU_MAPPING_LINK(timer, 1024); TAU_MAPPING_PROFILE(timer))
LOOP(object, static FunctionInfo info("object", ""); Profiler call(&info))
LOOP(event, TAU_TRIGGER_EVENT("size", 1))

int main()
{
    for (int i = 0; i < NAMES; i++)
        names[i] = "kernel_" + std::to_string(i);
    for (const char *&name : order)
        name = names[random() % NAMES].c_str();
    TAU_DISABLE_GROUP(TAU_VIZ);
    TAU_MAPPING_CREATE("mapped", "", 1024, "TAU_USER", 0);

    measure("by name, a literal", literal, bare, 20000);
    measure("by name, through Tau_start", function, bare, 20000);
    measure("by name, a std::string of 68 bytes", string, bare, 20000);
    measure("by name, 1,000 names in random order", many, bare, 20000);
    measure("scoped", scoped, bare, 20000);
    measure("scoped, with a type string", typed, bare, 20000);
    measure("disabled group, scoped", scoped_off, bare, 20000);
    measure("disabled group, by handle", handle_off, bare, 20000);
    measure("static phase", phase, bare, 20000);
    measure("dynamic handle", dynamic, bare, 20000);
    measure("mapping, with its look-up", mapping, bare, 20000);
    measure("Profiler object", object, bare, 20000);
    measure("event by name", event, bare, 20000);
}

#include "adapters/hooks/catches.h"

#include "adapters/tau/number_map.h"
#include "profiler/code.h"
#include "profiler/misnesting.h"

void tarry_hooks_catch(const void *site)
{
    static struct number_map catchers;
    if (!profiler_self.thread || profiler_self.top == BUSY_FRAME || rts_own_work)
        return;
    uintptr_t *catcher = number_map_word(&catchers, (uintptr_t)site);
    if (!catcher)
        return;
    const char *function = (const char *)__atomic_load_n(catcher, __ATOMIC_ACQUIRE);
    if (!function) {
        if (!(function = code_function_at((uintptr_t)site - 1)))
            return;
        __atomic_store_n(catcher, (uintptr_t)function, __ATOMIC_RELEASE);
    }
    code_name_timers();
    misnesting_catch(function);
}

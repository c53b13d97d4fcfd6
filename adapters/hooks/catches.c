#include "adapters/hooks/catches.h"

#include "profiler/code.h"
#include "profiler/misnesting.h"
#include "rts/pair_map.h"

void tarry_hooks_catch(const void *site)
{
    static struct pair_map catchers;
    if (!profiler_self.thread || profiler_self.top == BUSY_FRAME || rts_own_work)
        return;
    uint32_t module = profiler_note_code((uintptr_t)site);
    const char *const *known = pair_map_get(&catchers, (uintptr_t)site, module);
    const char *function = known ? *known : code_function_at((uintptr_t)site - 1);
    if (!function)
        return;
    if (!known)
        pair_map_keep(&catchers, (uintptr_t)site, module, &function, sizeof function);
    code_name_timers();
    misnesting_catch(function);
}

#include "rts/build_check.h"
#include "rts/dlerror.h"
#include "rts/loader.h"
#include "rts/syscall.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void *rts_plugin(const char *name, const char *symbol)
{
    RTS_OWN_WORK;
    RTS_KEEP_DLERROR;
    /* A program that holds the static library finds plugins by its own search path. */
    const char *library = loader_own_library();
    char beside[PATH_MAX], path[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*slibtarry-%s.so", library ? (int)(basename(library) - library) : 0,
             library ? library : "", name);
    if (rts_is_confined()) {
        rts_warn("going on without %s: the program's seccomp filter may forbid loading it", name);
        return NULL;
    }
    void *plugin = dlopen(library && rts_absolute_path(path, sizeof path, beside) ? path : beside,
                          RTLD_NOW | RTLD_LOCAL);
    const char *build = plugin ? dlsym(plugin, "tarry_plugin_build") : NULL;
    if (plugin && !rts_build_is(build ? build : "0.1.0", name))
        return NULL;
    void *found = plugin ? dlsym(plugin, symbol) : NULL;
    if (!found)
        rts_warn("going on without %s: %s", name, dlerror());
    return found;
}

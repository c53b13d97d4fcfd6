#include "rts/build_check.h"

#include "rts/rts.h"

#include <string.h>

bool rts_build_is(const char *build, const char *library)
{
    if (strcmp(build, BUILD_NAME) == 0)
        return true;
    rts_warn("going on without libtarry-%s: it is of Tarry %s, and libtarry of %s; take both from one "
             "installation (see LD_LIBRARY_PATH and LD_PRELOAD)",
             library, build, BUILD_NAME);
    return false;
}

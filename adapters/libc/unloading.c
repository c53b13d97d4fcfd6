/* Another library may be loaded where an unloaded one was, and must not get its functions' names. */
#include "adapters/libc/next.h"
#include "profiler/code.h"

INTERPOSED int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);
    RTS_KEEP_ERRNO;
    code_check_modules();
    return result;
}

#include "adapters/libc/next.h"
#include "base/macros.h"
#include "base/settings/settings.h"

/* AddressSanitizer refuses to start behind a preloaded library, for fear that it replaces malloc. A
 * program's own defaults beat these, so the launchers say the same in ASAN_OPTIONS. */
INTERPOSED const char *__asan_default_options(void);

UNSANITIZED const char *__asan_default_options(void)
{
    return ASAN_BEHIND_PRELOAD;
}

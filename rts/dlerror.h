/* Every dlopen, dlsym and dlclose discards the thread's pending error, and frees the text of the last one. */
#ifndef TARRY_RTS_DLERROR_H
#define TARRY_RTS_DLERROR_H

#include "base/macros.h"

/* Until the enclosing block ends, the loader reports to Tarry alone; then dlerror is as the program left it.
 * It may be nested, and needs neither a constructor nor malloc. */
#define RTS_KEEP_DLERROR \
    void *const rts_dlerror_ __attribute__((cleanup(rts_restore_dlerror), unused)) = rts_take_dlerror()
void *rts_take_dlerror(void) TARRY_PRIVATE(rts_take_dlerror);
void rts_restore_dlerror(void *const *saved) TARRY_PRIVATE(rts_restore_dlerror);

#endif

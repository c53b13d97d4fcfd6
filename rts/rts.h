/* Services that every part of the runtime needs. Unless it says otherwise, each leaves errno
 * alone and is safe in a signal handler. */
#ifndef TARRY_RTS_RTS_H
#define TARRY_RTS_RTS_H

#include "base/macros.h"
#include "base/settings/settings.h"
#include "rts/floating.h"

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

/* Thread-local storage that never allocates. It is scarce in a library that dlopen loads. */
#define RTS_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Restores errno when the enclosing block ends. */
#define RTS_KEEP_ERRNO const int rts_errno_ __attribute__((cleanup(rts_restore_errno), unused)) = rts_errno()
int rts_errno(void) TARRY_PRIVATE(rts_errno);
void rts_restore_errno(const int *saved) TARRY_PRIVATE(rts_restore_errno);

/* Holds the runtime's one lock until the enclosing block ends, with signals blocked and errno
 * kept. It may be nested. Whoever holds it waits for nothing: not for the program, MPI, malloc, the
 * dynamic loader or a disk. */
#define RTS_LOCKED const int rts_lock_ __attribute__((cleanup(rts_unlock), unused)) = rts_lock()
int rts_lock(void) TARRY_PRIVATE(rts_lock);
void rts_unlock(const int *saved_errno) TARRY_PRIVATE(rts_unlock);
bool rts_holds_lock(void);
/* In a forked child. No fork waits for the lock, so another thread may have been halfway through a
 * change: whatever a child keeps must store the word that publishes a change last. */
void rts_lock_forked(void);

#define SIGNAL_BIT(signal_number) (UINT64_C(1) << ((signal_number)-1))
/* Both return the mask that was in force. The second blocks all but the faults. */
uint64_t rts_change_mask(int how, uint64_t signals);
uint64_t rts_block_signals(void);

/* Marks the rest of the enclosing block as Tarry's own work, which may take long and call anything:
 * errno and the floating-point state are kept, the thread cannot be cancelled, and a write raises no
 * SIGPIPE or SIGXFSZ. */
#define RTS_OWN_WORK \
    const struct rts_work rts_work_ __attribute__((cleanup(rts_end_work), unused)) = rts_begin_work()
struct rts_work {
    uint64_t pending, mask;
    struct floating_state floating;
    int saved_errno, cancel_state;
};
struct rts_work rts_begin_work(void) TARRY_PRIVATE(rts_begin_work);
void rts_end_work(const struct rts_work *work) TARRY_PRIVATE(rts_end_work);

/* Above 0 while the thread does Tarry's own work: wrappers of libc then only pass calls on. */
extern RTS_THREAD_LOCAL int rts_own_work TARRY_PRIVATE(rts_own_work);

/* Valid once rts_settings_load has returned; the profiler calls it when it starts. */
extern struct settings rts_settings TARRY_PRIVATE(rts_settings);
/* Reads the environment and tau.conf, the first time. Not for signal handlers. */
void rts_settings_load(void);

/* Says "tarry: ..." in one line on stderr, once for each distinct text, and keeps it in the
 * profile. In a large job only the first ranks print it. */
void rts_warn(const char *format, ...) TARRY_PRIVATE(rts_warn) __attribute__((format(printf, 1, 2)));

/* Like strerror, which may load a translation. */
const char *rts_error_text(int error);

/* Zeroed memory, aligned to 16 bytes, that owes nothing to malloc; NULL if there is none. */
void *rts_allocate(size_t size) TARRY_PRIVATE(rts_allocate);
void rts_free(void *memory, size_t size) TARRY_PRIVATE(rts_free);
void rts_memory_forget_spares(void);

/* Loads libtarry-NAME.so from beside libtarry and returns its symbol, or warns and returns NULL.
 * Not for signal handlers. */
void *rts_plugin(const char *name, const char *symbol);

/* Makes `path` absolute by the folder in which the process started. False if it does not fit. */
bool rts_absolute_path(char *result, size_t size, const char *path);

#endif

/* Macros for all of Tarry's own source. */
#ifndef TARRY_BASE_MACROS_H
#define TARRY_BASE_MACROS_H

/* Marks what libtarry shares with Tarry's other libraries and with no one else. The prefix keeps
 * such names from clashing with the measured program's. */
#define TARRY_PRIVATE(name) __asm__("tarry_private_" #name) __attribute__((visibility("default")))

/* For code that runs before a sanitizer is ready, or behind its back. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif

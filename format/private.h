/* Marks what libtarry shares with Tarry's other libraries and with no one else. The prefix keeps
 * such names from clashing with the measured program's. */
#ifndef TARRY_FORMAT_PRIVATE_H
#define TARRY_FORMAT_PRIVATE_H

#define TARRY_PRIVATE(name) __asm__("tarry_private_" #name) __attribute__((visibility("default")))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif

#ifndef TARRY_BASE_CPUS_H
#define TARRY_BASE_CPUS_H

#include "base/ranges.h"

#include <limits.h>
#include <string.h>

enum { MOST_CPUS = 8192, CPU_LIST_SIZE = 2048 };

/* Turns affinity masks into lists such as "0-3,8". Start with all zeroes. */
struct cpu_lister {
    unsigned long bits[MOST_CPUS / LONG_WIDTH]; /* for the kernel to fill */
    unsigned long listed_bits[MOST_CPUS / LONG_WIDTH];
    char list[CPU_LIST_SIZE];
};

/* Most threads have the same mask as the one before. */
static inline const char *cpu_lister_list(struct cpu_lister *lister)
{
    if (memcmp(lister->bits, lister->listed_bits, sizeof lister->bits) != 0) {
        range_list_of_bits(lister->list, sizeof lister->list, lister->bits, MOST_CPUS);
        memcpy(lister->listed_bits, lister->bits, sizeof lister->bits);
    }
    return lister->list;
}

#endif

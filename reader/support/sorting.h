/* Sorting millions of moments, in linear time. */
#ifndef TARRY_READER_SUPPORT_SORTING_H
#define TARRY_READER_SUPPORT_SORTING_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct keyed {
    uint64_t key;
    size_t index;
};

/* By ascending key. Items with equal keys keep their order. */
void sort_keyed(struct keyed *items, size_t count);

/* The bits of numbers that are not negative sort as the numbers do. */
static inline uint64_t key_of_time(double time)
{
    uint64_t key;
    memcpy(&key, &time, sizeof key);
    return key;
}

static inline double time_of_key(uint64_t key)
{
    double time;
    memcpy(&time, &key, sizeof time);
    return time;
}

#endif

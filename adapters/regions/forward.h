/* What libtarry-itt.so offers for passing regions on to an ITT collector. All leave errno alone. */
#ifndef TARRY_ADAPTERS_REGIONS_FORWARD_H
#define TARRY_ADAPTERS_REGIONS_FORWARD_H

#include <stdbool.h>
#include <stdint.h>

struct forwarder {
    bool (*connect)(void); /* warns if it fails */
    void *(*name)(const char *text);
    void (*begin)(void *name);
    void (*end)(void);
    void (*mark)(void *name);
    void (*begin_span)(void *name, uint64_t start);
    void (*end_span)(void *name, uint64_t start);
    void (*whole_argument)(const char *name, int64_t value);
    void (*real_argument)(const char *name, double value);
    void (*text_argument)(const char *name, const char *value);
};

__attribute__((visibility("default"))) extern const struct forwarder tarry_itt_forwarder;

#endif

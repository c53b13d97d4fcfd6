/* Every text that the profile holds, once. A name leads to what goes by it. */
#ifndef TARRY_PROFILER_STRINGS_H
#define TARRY_PROFILER_STRINGS_H

#include "format/checksum.h"
#include "profiler/lookup.h"
#include "profiler/profiler.h"

#include <string.h>

struct name {
    uint64_t hash;
    struct timer *timer;        /* the one that tarry_timer_find gives */
    struct metadata_pair *pair; /* the one with this key */
    image_string_id id;
    uint32_t length;
    uint32_t timer_id; /* that of `timer`, which a start by name then need not wait for */
    char text[];
};

extern struct lookup names_by_text;

static inline uint64_t name_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}

/* Most names are short enough to compare without a call. */
static inline bool same_bytes(const char *a, const char *b, size_t length)
{
    if (length - 8 <= 8)
        return memcmp(a, b, 8) == 0 && memcmp(a + length - 8, b + length - 8, 8) == 0;
    if (length - 4 <= 4)
        return memcmp(a, b, 4) == 0 && memcmp(a + length - 4, b + length - 4, 4) == 0;
    return memcmp(a, b, length) == 0;
}

/* NULL if the text is new. */
static inline struct name *name_find(const char *text, size_t length)
{
    struct name *name;
    uint64_t hash = name_hash(text, length);
    LOOKUP_FIND(name, &names_by_text, hash,
                name->hash == hash && name->length == length && same_bytes(name->text, text, length));
    return name;
}

/* NULL if memory ran out. A text past the limit is cut. */
struct name *name_intern(const char *text, size_t length);
/* The same for a C string, where NULL stands for `otherwise`. */
struct name *name_of(const char *text, const char *otherwise);

/* The same for a text of a given length, where NULL stands for "(null)". */
static inline struct name *name_of_n(const char *text, size_t length)
{
    struct name *name = likely(text) ? name_find(text, length) : NULL;
    return likely(name) ? name : text ? name_intern(text, length) : name_of(NULL, "(null)");
}

static inline image_string_id name_id(const struct name *name)
{
    return name ? name->id : 0;
}

/* Under the lock: stores all names in a new image. False if memory ran out. */
bool names_store_all(void);

/* Says, once, that something was left out for want of memory. Returns NULL. */
void *profiler_out_of_memory(void);

#endif

/* Every text that the profile holds, once. A name leads to what goes by it. */
#ifndef TARRY_PROFILER_NAMES_H
#define TARRY_PROFILER_NAMES_H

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
    char text[];
};

extern struct lookup names_by_text;

static inline uint64_t name_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}

/* NULL if the text is new. */
static inline struct name *name_find(const char *text, size_t length)
{
    struct name *name;
    uint64_t hash = name_hash(text, length);
    LOOKUP_FIND(name, &names_by_text, hash,
                name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0);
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

#include "profiler/strings.h"

#include "profiler/roster.h"
#include "rts/arena.h"

struct lookup names_by_text = EMPTY_LOOKUP;
static struct roster names_by_id;

void *profiler_out_of_memory(void)
{
    rts_warn("memory ran out, so some timers, calls or events are missing from the profile");
    return NULL;
}

static bool store(const struct name *name)
{
    struct image_string *record =
        arena_reserve(IMAGE_STRING, offsetof(struct image_string, text) + name->length + 1);
    if (!record)
        return false;
    record->length = name->length;
    memcpy(record->text, name->text, name->length);
    arena_commit();
    return true;
}

bool names_store_all(void)
{
    for (uint32_t i = 0; i < names_by_id.count; i++)
        if (!store(roster_item(&names_by_id, i)))
            return false;
    return true;
}

static uint64_t hash_of(const void *name)
{
    return ((const struct name *)name)->hash;
}

static struct name *add(const char *text, size_t length)
{
    RTS_LOCKED;
    struct name *name = name_find(text, length);
    if (name)
        return name;
    size_t size = sizeof *name + length + 1;
    if (!lookup_make_room(&names_by_text, hash_of, LOOKUP_SHARED) || !roster_make_room(&names_by_id) ||
        !(name = rts_allocate(size)))
        return profiler_out_of_memory();
    *name = (struct name){
        .hash = name_hash(text, length), .id = names_by_id.count + 1, .length = (uint32_t)length};
    memcpy(name->text, text, length);
    if (arena_header() && !store(name)) {
        rts_free(name, size);
        return profiler_out_of_memory();
    }
    roster_add(&names_by_id, name);
    lookup_add(&names_by_text, name, name->hash);
    return name;
}

struct name *name_intern(const char *text, size_t length)
{
    if (length > IMAGE_MAX_NAME) {
        rts_warn("a name was cut to the limit of 16 MiB");
        length = IMAGE_MAX_NAME;
    }
    struct name *name = name_find(text, length);
    return name ? name : add(text, length);
}

struct name *name_of(const char *text, const char *otherwise)
{
    text = text ? text : otherwise;
    return name_intern(text, strlen(text));
}

image_string_id profiler_string(const char *text, size_t length)
{
    return name_id(name_intern(text, length));
}

const char *profiler_text(image_string_id id)
{
    return id && id <= roster_count(&names_by_id) ? ((struct name *)roster_item(&names_by_id, id - 1))->text
                                                  : "";
}

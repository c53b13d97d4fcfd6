#include "groups/masks.h"

#include "rts/rts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* `word` is the shortest start of the name that `--profile` takes. The first match wins. */
static const struct fixed_group {
    const char *name, *word;
    int bit;
} fixed[] = {
    {"MESSAGE", "m", 0},        {"MESHES", "mesh", 12},   {"PETE", "p", 1},
    {"PARTICLE", "pa", 11},     {"PAWS1", "paws1", 22},   {"PAWS2", "paws2", 23},
    {"PAWS3", "paws3", 24},     {"VIZ", "v", 2},          {"ASSIGN", "a", 3},
    {"ACLMPL", "ac", 21},       {"IO", "i", 4},           {"FIELD", "f", 5},
    {"FFT", "ff", 20},          {"LAYOUT", "l", 6},       {"SPARSE", "s", 7},
    {"SUBFIELD", "su", 13},     {"DOMAINMAP", "d", 8},    {"DESCRIPTOR_OVERHEAD", "de", 15},
    {"USER", "u", 31},          {"UTILITY", "ut", 9},     {"REGION", "r", 10},
    {"COMMUNICATION", "c", 14}, {"USER1", "user1", 30},   {"USER2", "user2", 29},
    {"USER3", "user3", 28},     {"USER4", "user4", 27},   {"BLITZ", "blitz", 16},
    {"HPCXX", "hpcxx", 17},     {"PYTHON", "python", 18}, {"KOKKOS", "kokkos", 19},
    {"EXCLUDE", "exclude", 26},
};

enum { FIRST_OWN_BIT = 32, OWN_BITS = 32, LONGEST_NAME = 255 };

static bool same(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(text, name, length) == 0;
}

/* TAU_GROUP_k is bit 31 - k, and so is TAU_USERk. */
static tarry_groups numbered(const char *digits, size_t length)
{
    bool is_number = length > 0 && length <= 2 && strspn(digits, "0123456789") >= length;
    long number = is_number ? strtol(digits, NULL, 10) : 32;
    return number < 32 ? (tarry_groups)1 << (31 - number) : 0;
}

static bool find_fixed(const char *name, size_t length, tarry_groups *groups)
{
    *groups = TARRY_GROUP_MESSAGE;
    if (same(name, length, "MPI"))
        return true;
    if (length < 4 || strncasecmp(name, "TAU_", 4) != 0)
        return false;
    name += 4;
    length -= 4;
    *groups = same(name, length, "DEFAULT") ? TARRY_GROUP_DEFAULT : 0;
    if (length > 6 && strncasecmp(name, "GROUP_", 6) == 0)
        *groups = numbered(name + 6, length - 6);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (same(name, length, fixed[i].name))
            *groups = (tarry_groups)1 << fixed[i].bit;
    return *groups || same(name, length, "DISABLE");
}

static tarry_groups own_bit(const char *name, size_t length)
{
    static char names[OWN_BITS - 1][LONGEST_NAME + 1];
    static int count;
    length = length < LONGEST_NAME ? length : LONGEST_NAME;
    for (int i = 0, known = __atomic_load_n(&count, __ATOMIC_ACQUIRE); i < known; i++)
        if (same(name, length, names[i]))
            return (tarry_groups)1 << (FIRST_OWN_BIT + i);
    RTS_LOCKED;
    int i = 0;
    while (i < count && !same(name, length, names[i]))
        i++;
    if (i == OWN_BITS - 1) {
        rts_warn("there are over %d named groups; the later ones are switched on and off together",
                 OWN_BITS - 1);
    } else if (i == count) {
        memcpy(names[i], name, length);
        __atomic_store_n(&count, count + 1, __ATOMIC_RELEASE);
    }
    return (tarry_groups)1 << (FIRST_OWN_BIT + i);
}

tarry_groups tarry_group(const char *name)
{
    tarry_groups groups;
    name = name ? name : "(null)";
    return find_fixed(name, strlen(name), &groups) ? groups : own_bit(name, strlen(name));
}

/* A word may also name a group that the program has yet to make. */
static tarry_groups groups_in_word(const char *word, size_t length)
{
    tarry_groups groups;
    if (find_fixed(word, length, &groups) || (groups = numbered(word, length)))
        return groups;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (length >= strlen(fixed[i].word) && strncasecmp(word, fixed[i].name, length) == 0)
            return (tarry_groups)1 << fixed[i].bit | (length > 2 ? own_bit(word, length) : 0);
    return own_bit(word, length);
}

tarry_groups groups_in_list(const char *list)
{
    static const char separators[] = "+, ";
    tarry_groups groups = 0;
    while (*(list += strspn(list, separators))) {
        size_t length = strcspn(list, separators);
        groups |= groups_in_word(list, length);
        list += length;
    }
    return groups;
}

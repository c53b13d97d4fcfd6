// Loaded and unloaded again and again, with a constructor, thread-local data and an exception.
#include "soak.h"

static thread_local uint64_t table[512];
static uint64_t offset;

__attribute__((constructor)) static void on_load()
{
    TIMED("plugin loads");
    offset = 17;
}

__attribute__((destructor)) static void on_unload()
{
    TIMED("plugin unloads");
}

extern "C" void plugin_throw(uint64_t value)
{
    TIMED("plugin");
    for (int round = 0; round < 20; round++)
        for (uint64_t &entry : table)
            entry = value = mix(value, offset);
    throw uint64_t{table[value % 512]};
}

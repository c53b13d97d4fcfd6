/* TAU's calls about the run as a whole. */
#include "adapters/tau/joined.h"
#include "profiler/thread.h"
#include "rts/pair_map.h"

#include <Profile/TauFunctions.h>

void Tau_init(int argc, char **argv)
{
    tarry_read_arguments(argc, argv);
}

void Tau_init_ref(int *argc, char ***argv)
{
    int at = argc && argv && *argv ? tarry_read_arguments(*argc, *argv) : 0;
    if (!at)
        return;
    char **words = *argv;
    *argc -= 2;
    memmove(words + at, words + at + 2, (size_t)(*argc - at) * sizeof *words);
    words[*argc] = NULL;
}

void Tau_set_node(int node)
{
    tarry_set_node(node);
}

void Tau_set_context(int context)
{
    tarry_set_context(context);
}

int Tau_get_node(void)
{
    return tarry_node();
}

int Tau_get_context(void)
{
    return tarry_context();
}

int Tau_get_thread(void)
{
    return tarry_thread();
}

/* Two threads with one number would overwrite each other's files. */
void tarry_tau_set_thread(int thread)
{
    if (thread != tarry_thread())
        tarry_tau_no_effect("TAU_PROFILE_SET_THREAD");
}

void Tau_register_thread(void)
{
    profiler_thread();
}

void Tau_create_top_level_timer_if_necessary(void) __attribute__((alias("Tau_register_thread")));

void Tau_metadata(const char *key, const char *value)
{
    tarry_metadata(key, value);
}

void tarry_tau_metadata_iteration(const char *key, long iteration, const char *value)
{
    JOINED(numbered);
    tarry_metadata(joined_number(&numbered, key, "", iteration), value);
}

void Tau_exit(const char *message)
{
    (void)message;
    tarry_stop_all();
    tarry_dump(NULL);
}

void tarry_tau_no_effect(const char *what)
{
    /* rts_warn would not repeat itself either, but this may stand in a hot loop. */
    static struct pair_map said;
    if (pair_map_get(&said, (uintptr_t)what, 0))
        return;
    pair_map_keep(&said, (uintptr_t)what, 0, &(bool){true}, sizeof(bool));
    profiler_start();
    rts_warn("%s has no effect", what);
}

int tarry_tau_is_own_task(int task)
{
    if (task == tarry_thread())
        return true;
    tarry_tau_no_effect("a TAU call for a task other than the calling thread");
    return false;
}

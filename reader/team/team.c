#include "reader/team/team.h"

#include "base/launchers.h"
#include "reader/support/problems.h"
#include "reader/team/messenger.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct messenger *messenger;
static int place, size = 1;

/* A rank's script or program may start a command that no other rank does, or after MPI has been used
 * once. Joining would then hang. Tools that only watch a command pass it on to every rank. */
static bool started_by_a_rank(const char *rank_variable)
{
    static const char *const watchers[] = {"time", "timeout", "strace", "ltrace", "perf", "gdb", NULL};
    g_autofree char *name_path = g_strdup_printf("/proc/%d/comm", getppid()), *name = NULL;
    g_autofree char *variables_path = g_strdup_printf("/proc/%d/environ", getppid()), *variables = NULL;
    g_autofree char *own = g_strconcat(rank_variable, "=", getenv(rank_variable), NULL);
    gsize length;
    return g_file_get_contents(variables_path, &variables, &length, NULL) &&
           memmem(variables, length, own, strlen(own) + 1) &&
           g_file_get_contents(name_path, &name, NULL, NULL) && !g_strv_contains(watchers, g_strchomp(name));
}

/* The rank that a launcher of several copies gave this one; -1 if no other copy would ever join. */
static long launched_rank(void)
{
    struct launch_place launched = launch_place();
    bool has_team = launched.size > 1 && launched.can_start_mpi && !started_by_a_rank(launched.rank_variable);
    return has_team ? launched.rank : -1;
}

static const struct messenger *load_messenger(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *path = g_build_filename(folder, MESSENGER_FILE, NULL);
    /* MPI's own plugins look for its symbols in the global scope. */
    void *plugin = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    return plugin ? dlsym(plugin, "tarry_messenger") : NULL;
}

void team_join(void)
{
    long rank = launched_rank();
    if (rank < 0)
        return;
    if ((messenger = load_messenger()))
        messenger->start(&place, &size);
    else if (rank == 0)
        fprintf(stderr, "tarry: one process does all the work, as MPI could not be loaded: %s\n", dlerror());
    /* Under the launcher of another MPI, each copy finds itself alone. */
    if (size == 1 && rank > 0) {
        team_leave();
        exit(EXIT_SUCCESS);
    }
}

void team_leave(void)
{
    if (messenger)
        messenger->stop();
    messenger = NULL;
    size = 1;
    if (place > 0)
        exit(EXIT_SUCCESS);
}

unsigned team_place(void)
{
    return (unsigned)place;
}

unsigned team_size(void)
{
    return (unsigned)size;
}

void team_share(size_t count, size_t *first, size_t *end)
{
    *first = count * team_place() / team_size();
    *end = count * (team_place() + 1) / team_size();
}

void team_send(unsigned member, const GString *message)
{
    messenger->send((int)member, &message->len, sizeof message->len);
    messenger->send((int)member, message->str, message->len);
}

void team_receive(unsigned member, GString *received)
{
    gsize length;
    messenger->receive((int)member, &length, sizeof length);
    messenger->receive((int)member, g_string_set_size(received, length)->str, length);
}

/* In the binomial tree, a member's parent lacks its lowest set bit. */
static unsigned span_below(void)
{
    return place ? team_place() & -team_place() : 1U << g_bit_storage(team_size());
}

void team_broadcast(GString *message)
{
    if (place)
        team_receive(team_place() - span_below(), message);
    for (unsigned step = span_below() / 2; step; step /= 2)
        if (team_place() + step < team_size())
            team_send(team_place() + step, message);
}

void team_reduce(void *state, void (*pack)(void *state, GString *packed),
                 void (*absorb)(void *state, const GString *packed))
{
    g_autoptr(GString) message = g_string_new(NULL);
    for (unsigned step = 1; step < span_below() && team_place() + step < team_size(); step *= 2) {
        team_receive(team_place() + step, message);
        absorb(state, message);
    }
    if (place) {
        pack(state, g_string_truncate(message, 0));
        team_send(team_place() - span_below(), message);
    }
}

static void pack_message(void *message, GString *packed)
{
    pack_bytes(packed, ((GString *)message)->str, ((GString *)message)->len);
}

static void absorb_message(void *message, const GString *packed)
{
    pack_bytes(message, packed->str, packed->len);
}

void team_join_messages(GString *message)
{
    team_reduce(message, pack_message, absorb_message);
    team_broadcast(message);
}

bool team_agree(bool succeeded, GError **error)
{
    if (size == 1)
        return succeeded;
    g_autoptr(GString) failures = g_string_new(NULL);
    if (!succeeded)
        pack_text(failures, error && *error ? (*error)->message : "a process of the job failed");
    team_join_messages(failures);
    if (!failures->len)
        return true;
    g_clear_error(error);
    return read_fail(error, "%s", failures->str);
}

#include "base/launchers.h"

#include "base/macros.h"
#include "base/settings/settings.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static const struct launcher {
    const char *commands, *daemons, *rank, *size, *job_names;
    bool can_start_mpi;
} launchers[] = {
#define LAUNCHER(...) {__VA_ARGS__},
#include "base/launchers.def"
};

#define FOR_EACH_LAUNCHER(launcher) \
    for (const struct launcher *launcher = launchers; launcher < launchers + COUNT_OF(launchers); launcher++)

/* Where several MPIs are installed, they go by names such as mpirun.openmpi. */
bool is_launcher(const char *name)
{
    size_t length = starts_with(name, "mpi") ? strcspn(name, ".") : strlen(name);
    FOR_EACH_LAUNCHER (launcher)
        if (is_listed_n(name, length, launcher->commands))
            return true;
    return false;
}

bool is_launcher_daemon(const char *name)
{
    FOR_EACH_LAUNCHER (launcher)
        if (is_listed(name, launcher->daemons))
            return true;
    return false;
}

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text ? number : -1;
}

struct launch_place launch_place(void)
{
    struct launch_place sizeless = {.rank = -1};
    FOR_EACH_LAUNCHER (launcher) {
        struct launch_place place = {number_in(launcher->rank), number_in(launcher->size), launcher->rank,
                                     launcher->can_start_mpi};
        if (place.rank >= 0 && place.rank < place.size)
            return place;
        if (place.rank >= 0 && sizeless.rank < 0)
            sizeless = (struct launch_place){place.rank, 0, launcher->rank, false};
    }
    return sizeless;
}

/* Hydra's proxy holds the other end of this socket, even if a script stands between it and the rank. */
pid_t launch_daemon(void)
{
    struct ucred peer;
    bool is_known =
        getsockopt((int)number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
    return is_known && peer.pid ? peer.pid : getppid();
}

static void visit_listed(const char *list, void (*visit)(const char *value, void *data), void *data)
{
    for (int length; (length = (int)strcspn(list, " ")); list += length + (list[length] == ' ')) {
        char variable[64];
        snprintf(variable, sizeof variable, "%.*s", length, list);
        const char *value = getenv(variable);
        if (value && *value)
            visit(value, data);
    }
}

void launch_each_job_name(void (*visit)(const char *value, void *data), void *data)
{
    visit_listed(LAUNCH_JOB_VARIABLE, visit, data);
    FOR_EACH_LAUNCHER (launcher)
        visit_listed(launcher->job_names, visit, data);
}

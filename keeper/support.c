#include "keeper/keeper.h"

#include "base/files.h"
#include "build_name.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

void hub_ring(struct spool_hub *hub)
{
    __atomic_add_fetch(&hub->bell, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &hub->bell, FUTEX_WAKE, 1);
}

void hub_answer(struct spool_hub *hub)
{
    __atomic_add_fetch(&hub->answers, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &hub->answers, FUTEX_WAKE, INT_MAX);
}

void hub_wait(uint32_t *word, uint32_t seen, int64_t nanoseconds)
{
    struct timespec pause = timespec_of(nanoseconds);
    if (nanoseconds > 0)
        syscall(SYS_futex, word, FUTEX_WAIT, seen, &pause);
}

static bool is_sound(struct spool_plan *plan)
{
    plan->stem[sizeof plan->stem - 1] = plan->folder[PATH_MAX - 1] = plan->trace_folder[PATH_MAX - 1] = '\0';
    return strncmp(plan->build, BUILD_NAME, sizeof plan->build) == 0 && !strchr(plan->stem, '/');
}

struct spool_hub *hub_open(int folder, struct spool_plan *plan)
{
    int file = openat(folder, SPOOL_HUB, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *hub = read_all(file, SPOOL_PLAN_OFFSET, plan, sizeof *plan) && is_sound(plan)
                    ? mmap(NULL, sizeof(struct spool_hub), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                    : MAP_FAILED;
    close(file);
    return hub == MAP_FAILED ? NULL : hub;
}

/* The default size would be the job's `ulimit -s`, which may be gigabytes. */
bool keeper_start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 << 20);
    int error = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return !error;
}

void *keeper_plugin(const char *name, const char *symbol)
{
    char path[PATH_MAX];
    const char *program = keeper.program;
    snprintf(path, sizeof path, "%.*s../../lib/libtarry-%s.so", (int)(basename(program) - program), program,
             name);
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *build = plugin ? dlsym(plugin, "tarry_plugin_build") : NULL;
    return build && strcmp(build, BUILD_NAME) == 0 ? dlsym(plugin, symbol) : NULL;
}

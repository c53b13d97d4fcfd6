#include "profiler/process/metadata.h"

#include "base/secrets.h"
#include "base/text.h"
#include "profiler/strings.h"
#include "profiler/thread.h"
#include "rts/arena.h"
#include "rts/files.h"
#include "rts/identity.h"
#include "rts/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

struct metadata_pair {
    struct image_metadata content, *record;
};

static struct roster pairs;

static void set(const char *key, const char *value, bool replace)
{
    RTS_LOCKED;
    struct name *name = name_of(key, "(null)");
    if (!name || (name->pair && !replace))
        return;
    if (!name->pair) {
        if (!roster_make_room(&pairs) || !(name->pair = rts_allocate(sizeof *name->pair)))
            return;
        roster_add(&pairs, name->pair);
    }
    struct metadata_pair *pair = name->pair;
    pair->content = (struct image_metadata){
        {sizeof pair->content, IMAGE_METADATA}, name->id, name_id(name_of(value, "(null)"))};
    if (pair->record)
        pair->record->value = pair->content.value;
    else if (arena_header())
        pair->record = profiler_append(&pair->content, sizeof pair->content, sizeof pair->content);
}

static void set_number(const char *key, long number, const char *unit)
{
    char text[32];
    snprintf(text, sizeof text, "%ld%s", number, unit);
    set(key, text, true);
}

/* `text` as secrets_hide takes it. */
static void set_without_secrets(const char *key, const char *text, size_t length, bool replace)
{
    size_t size = secrets_hide(NULL, 0, text, length) + 1;
    char *shown = rts_allocate(size);
    if (!shown)
        return;
    secrets_hide(shown, size, text, length);
    set(key, shown, replace);
    rts_free(shown, size);
}

static void set_users_pair(const char *key, const char *value)
{
    if (!value || (key && secrets_is_pair(key, value)))
        set(key, value ? SECRET_MASK : NULL, false);
    else
        set_without_secrets(key, value, strlen(value), false);
}

void tarry_metadata(const char *key, const char *value)
{
    profiler_start();
    set_users_pair(key, value);
}

static void describe_command(void)
{
    static char command[16 << 10]; /* guarded by the lock */
    size_t length = rts_read_text("/proc/self/cmdline", command, sizeof command);
    /* Half a word may no longer look like the secret that it is. */
    if (length == sizeof command - 1)
        while (length && command[length - 1] && command[length - 1] != ' ')
            length--;
    set_without_secrets(METADATA_COMMAND, command, length, true);
}

static void describe_process(void)
{
    describe_command();
    set(METADATA_EXECUTABLE, rts_executable(), true);
    set("CWD", rts_start_folder(), true);
    set("Tarry Version", TARRY_VERSION, true);

    struct utsname system;
    uname(&system);
    set("OS Name", system.sysname, true);
    set("OS Release", system.release, true);
    set("OS Version", system.version, true);
    set("OS Machine", system.machine, true);
    set_number("Memory Size", sysconf(_SC_PHYS_PAGES) * (sysconf(_SC_PAGESIZE) / 1024), " kB");

    /* Never the whole environment, which may hold secrets. */
    static const char *const variables[] = {"OMP_NUM_THREADS", "OMP_PROC_BIND",   "OMP_PLACES",
                                            "OMP_SCHEDULE",    "OMP_WAIT_POLICY", "OPENBLAS_NUM_THREADS",
                                            "MKL_NUM_THREADS", "SLURM_JOB_ID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            set(variables[i], getenv(variables[i]), true);
}

/* Those that shape the text files always, and the others where they are not at their defaults. */
static void describe_settings(void)
{
    FOR_EACH_SETTING (setting) {
        struct setting_text room;
        const char *value = setting_value(&rts_settings, setting, &room);
        bool always =
            is_listed(setting->name, "TAU_CALLPATH TAU_CALLPATH_DEPTH TAU_COMM_MATRIX TAU_TRACK_MESSAGE");
        if (always ||
            (strcmp(value, setting->initial) != 0 && setting->offset != offsetof(struct settings, metadata)))
            set(setting->name, value, true);
    }
}

/* As strsep at a colon, but a URL stays whole up to its host: in pieces its password would not be known. */
static char *take_pair(char **rest)
{
    char *pair = *rest, *colon = pair ? strchr(pair, ':') : NULL;
    if (colon && starts_with(colon, "://")) {
        colon = strchr(colon + 1, ':');
        char *sign = colon ? colon + 1 + strcspn(colon + 1, ":@") : NULL;
        if (sign && *sign == '@')
            colon = strchr(sign, ':');
    }
    *rest = colon ? colon + 1 : NULL;
    if (colon)
        *colon = '\0';
    return pair;
}

/* <key=value:key=value> */
static void add_users_pairs(void)
{
    const char *list = rts_settings.metadata + (*rts_settings.metadata == '<');
    size_t size = strlen(list) + 1;
    char *copy = size > 1 ? rts_allocate(size) : NULL, *rest = copy;
    if (copy)
        memcpy(copy, list, size - 1 - (list[size - 2] == '>'));
    char *pair;
    for (int number = 1; (pair = take_pair(&rest)); number++) {
        const char *key = strsep(&pair, "=");
        if (pair)
            set_users_pair(key, pair);
        else if (*key) /* not quoted, as it may be the rest of a password */
            rts_warn("part %d of TAU_METADATA is ignored: expected <key=value:key=value>", number);
    }
    rts_free(copy, size);
}

static void note_process_cpus(void)
{
    const char *cpus = rts_thread_cpus((pid_t)rts_identity.pid);
    if (*cpus)
        set(METADATA_CPUS, cpus, true);
}

void metadata_store_all(void)
{
    for (uint32_t i = 0; i < pairs.count; i++) {
        struct metadata_pair *pair = roster_item(&pairs, i);
        pair->record = profiler_append(&pair->content, sizeof pair->content, sizeof pair->content);
    }
    note_process_cpus();
    describe_process();
    describe_settings();
    add_users_pairs();
}

void metadata_note_cpus(void)
{
    RTS_LOCKED;
    threads_note_cpus();
    note_process_cpus();
}

/* Nanoseconds. */
static struct clocks {
    int64_t wall, cpu, awake;
} work_began;

static struct clocks read_clocks(void)
{
    return (struct clocks){(int64_t)rts_monotonic_ns(), rts_cpu_ns(CLOCK_PROCESS_CPUTIME_ID),
                           (int64_t)rts_time_awake()};
}

void metadata_begin_work(void)
{
    work_began = read_clocks();
}

void metadata_end_work(void)
{
    if (!work_began.wall)
        return;
    struct clocks now = read_clocks();
    int64_t asleep = now.wall - work_began.wall - (now.awake - work_began.awake);
    set_number(METADATA_WORKING_CPU_TIME, (now.cpu - work_began.cpu) / 1000, " us");
    if (work_began.awake && now.awake)
        set_number(METADATA_WORKING_SLEEP, asleep > 0 ? asleep / 1000 : 0, " us");
}

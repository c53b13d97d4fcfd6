#include "rts/identity.h"

#include "base/launchers.h"
#include "format/checksum.h"
#include "rts/clock.h"
#include "rts/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

struct image_identity rts_identity;

static char folder[PATH_MAX], host[sizeof((struct image_header *)0)->host], stem[128];

/* The environment points here, so that children learn of changes with no call to setenv. */
static char variable[192] = PARENT_VARIABLE "=";
static char *const for_children = variable + sizeof PARENT_VARIABLE;
static const size_t for_children_size = sizeof variable - sizeof PARENT_VARIABLE;

void rts_identity_reserve_variable(void)
{
    const char *inherited = getenv(PARENT_VARIABLE);
    if (!*for_children)
        snprintf(for_children, for_children_size, "%s", inherited ? inherited : "");
    putenv(variable);
}

static void tell_children(void)
{
    snprintf(for_children, for_children_size, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %x %x %x",
             rts_identity.job, rts_identity.family, (uint64_t)rts_identity.mpi_init_ns,
             rts_identity.world_size, rts_identity.rank, rts_identity.flags & IMAGE_RANK_SET);
}

static void add_to_hash(const char *value, void *hash)
{
    *(uint64_t *)hash = XXH3_64bits_withSeed(value, strlen(value), *(uint64_t *)hash);
}

static uint64_t job_hash(void)
{
    uint64_t hash = 0;
    launch_each_job_name(add_to_hash, &hash);
    return hash;
}

static void read_launcher(void)
{
    struct launch_place place = launch_place();
    if (place.size > 0 && place.size <= IMAGE_MAX_RANK) {
        rts_identity.rank = (uint32_t)place.rank;
        rts_identity.world_size = (uint32_t)place.size;
        rts_identity.flags |= IMAGE_RANK_SET;
    }
}

/* Each member of the family appends a byte to one file, whose length is then its number. */
static uint32_t claim_context(void)
{
    RTS_OWN_WORK;
    char path[PATH_MAX];
    int file = rts_settings.profile &&
                       rts_data_path(path, sizeof path, "notes/%" PRIx64 ".contexts", rts_identity.family)
                   ? rts_create(path, O_WRONLY | O_APPEND)
                   : -1;
    off_t number = file >= 0 && write(file, "+", 1) == 1 ? lseek(file, 0, SEEK_CUR) : -1;
    if (file >= 0)
        close(file);
    return number > 0 ? (uint32_t)number : rts_identity.pid;
}

/* A parent in another job only started this one's launcher. */
static void join_parent(void)
{
    const char *text = *for_children ? for_children : getenv(PARENT_VARIABLE);
    uint64_t words[6];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char *end = NULL;
        words[i] = text ? strtoull(text, &end, 16) : 0;
        if (end == text)
            return;
        text = end;
    }
    bool other_rank = rts_identity.flags & IMAGE_RANK_SET && rts_identity.world_size != words[3] && words[3];
    if (words[0] != rts_identity.job || other_rank || (rts_identity.world_size && !words[3]) ||
        words[4] > IMAGE_MAX_RANK)
        return;
    rts_identity.family = words[1];
    rts_identity.mpi_init_ns = (int64_t)words[2];
    rts_identity.world_size = (uint32_t)words[3];
    rts_identity.rank = (uint32_t)words[4];
    rts_identity.flags = IMAGE_CHILD | (words[5] & IMAGE_RANK_SET);
    rts_identity.context = claim_context();
}

static void name_files(uint64_t random)
{
    struct utsname system;
    uname(&system);
    snprintf(host, sizeof host, "%s", system.nodename);
    snprintf(stem, sizeof stem, "%" PRId64 "-%.*s-%u-%08" PRIx32, rts_clock_origin().realtime_ns / 1000000000,
             (int)strcspn(host, "./"), host, rts_identity.pid, (uint32_t)random);
    if (!*folder && !rts_absolute_path(folder, sizeof folder, rts_settings.profile_dir))
        folder[sizeof folder - 1] = '\0'; /* too long to open, as the first write will say */
}

void rts_identity_start(void)
{
    uint64_t random = rts_ticks();
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random ^= (uint64_t)getpid() << 40;
    rts_identity = (struct image_identity){.job = job_hash(), .family = random, .pid = (uint32_t)getpid()};
    name_files(random);
    read_launcher();
    join_parent();
    if (rts_settings.rank >= 0 && rts_settings.rank <= IMAGE_MAX_RANK)
        rts_identity_set_rank((uint32_t)rts_settings.rank);
    tell_children();
}

void rts_identity_set_mpi(uint32_t rank, uint32_t world_size)
{
    rts_identity.job = job_hash(); /* a singleton has only now been given a name */
    rts_identity.mpi_init_ns = rts_clock_read().realtime_ns;
    rts_identity.world_size = world_size;
    rts_identity.rank = rank;
    rts_identity.context = 0;
    rts_identity.flags = IMAGE_RANK_SET | (rts_identity.flags & IMAGE_OUTGROWN);
    tell_children();
}

void rts_identity_set_rank(uint32_t rank)
{
    if (rank != rts_identity.rank)
        rts_identity.context = 0; /* a child with a rank of its own needs no context */
    if (rank >= rts_identity.world_size && !rts_identity.mpi_init_ns)
        rts_identity.world_size = 0;
    rts_identity.rank = rank;
    rts_identity.flags |= IMAGE_RANK_SET;
    tell_children();
}

void rts_identity_disown(void)
{
    *for_children = '\0';
}

const char *rts_folder(void)
{
    return folder;
}

const char *rts_host(void)
{
    return host;
}

const char *rts_file_stem(void)
{
    return stem;
}

bool rts_data_path(char *path, size_t size, const char *format, ...)
{
    size_t length = (size_t)snprintf(path, size, "%s/" IMAGE_FOLDER "/", folder);
    if (length >= size)
        return false;
    va_list arguments;
    va_start(arguments, format);
    length += (size_t)vsnprintf(path + length, size - length, format, arguments);
    va_end(arguments);
    return length < size;
}

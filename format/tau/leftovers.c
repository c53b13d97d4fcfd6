#include "format/tau/leftovers.h"

#include "base/folders.h"
#include "base/text.h"
#include "format/data_folder.h"
#include "format/tau/table.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METADATA_REACH = 64 << 10 };

static bool read_place(const char *name, unsigned long place[3])
{
    if (!starts_with(name, "profile"))
        return false;
    char *end = (char *)name + strlen("profile");
    for (int i = 0; i < 3; i++) {
        if (end[0] != '.' || end[1] < '0' || end[1] > '9')
            return false;
        place[i] = strtoul(end + 1, &end, 10);
    }
    return *end == '\0';
}

/* By its age, or, since a file server's clock may be off, by the run that its metadata names. */
static bool is_earlier(const struct image_header *header, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    static const char label[] = "<name>" METADATA_RUN "</name><value>";
    char *text = calloc(METADATA_REACH + 1, 1);
    int file = text ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    const char *run = file >= 0 && read(file, text, METADATA_REACH) > 0 ? strstr(text, label) : NULL;
    if (file >= 0)
        close(file);
    char *end = NULL;
    uint64_t job = run ? strtoull(run + strlen(label), &end, 16) : 0,
             family = run ? strtoull(end, NULL, 16) : 0;
    free(text);
    if (run && family == header->identity.family)
        return false;
    if (header->identity.world_size > 1 && job != header->identity.job)
        return true;
    return status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec < header->start.realtime_ns;
}

/* False if there is no such file. */
static bool move_if_earlier(const char *top, const struct profile *profile, const char *folder,
                            const char *name)
{
    char path[PATH_MAX], aside[PATH_MAX];
    struct stat status;
    if ((size_t)snprintf(path, sizeof path, "%s/%s", folder, name) >= sizeof path || stat(path, &status) != 0)
        return false;
    /* Under another name, since hatchet looks for profile.* in subfolders too. */
    if (is_earlier(&profile->header, path) && data_path(aside, top, "", "") == 0 &&
        snprintf(aside + strlen(aside), sizeof aside - strlen(aside), "earlier/%016" PRIx64 "%s/old-%s",
                 profile->header.identity.family, folder + strlen(top), name) > 0 &&
        strlen(aside) < sizeof aside - 1 && make_folders_for(aside) == 0)
        rename(path, aside);
    return true;
}

/* One process looks after all that no rank is going to write. */
static void sweep(const char *top, const struct profile *profile, const char *folder, bool is_in_use)
{
    uint32_t ranks = profile->header.identity.world_size ? profile->header.identity.world_size : 1;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        unsigned long place[3];
        if (read_place(entry->d_name, place) && (!is_in_use || place[0] >= ranks || place[1] > 0 ||
                                                 (place[0] == 0 && place[2] >= profile->thread_count)))
            move_if_earlier(top, profile, folder, entry->d_name);
    }
    if (listing)
        closedir(listing);
}

static bool is_metric_folder(const char *top, const struct profile *profile, const char *folder)
{
    char own[PATH_MAX];
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        if (tau_metric_folder(own, sizeof own, top, profile, metric) && strcmp(own, folder) == 0)
            return true;
    return false;
}

static void sweep_all_folders(const char *top, const struct profile *profile)
{
    sweep(top, profile, top, profile->metric_count == 1);
    DIR *listing = opendir(top);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char folder[PATH_MAX];
        if (starts_with(entry->d_name, "MULTI__") &&
            (size_t)snprintf(folder, sizeof folder, "%s/%s", top, entry->d_name) < sizeof folder)
            sweep(top, profile, folder, is_metric_folder(top, profile, folder));
    }
    if (listing)
        closedir(listing);
}

void leftovers_move_aside(const char *top, const struct profile *profile)
{
    const struct image_identity *identity = &profile->header.identity;
    if (identity->rank == 0 && identity->context == 0) {
        sweep_all_folders(top, profile);
        return;
    }
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        char folder[PATH_MAX], name[64];
        bool goes_on = tau_metric_folder(folder, sizeof folder, top, profile, metric);
        for (uint32_t thread = profile->thread_count; goes_on; thread++) {
            snprintf(name, sizeof name, "profile.%u.%u.%u", identity->rank, identity->context, thread);
            goes_on = move_if_earlier(top, profile, folder, name);
        }
    }
}

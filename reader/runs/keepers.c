#include "reader/runs/keepers.h"

#include "format/spool.h"

#include <glib.h>
#include <glob.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_spool(void)
{
    glob_t found;
    bool has = false;
    if (glob(SPOOL_PREFIX "*", GLOB_NOSORT, NULL, &found) != 0)
        return false;
    for (size_t i = 0; i < found.gl_pathc && !has; i++) {
        struct stat status;
        has = lstat(found.gl_pathv[i], &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    }
    globfree(&found);
    return has;
}

/* A command lies in bin, or beside the keeper. */
static char *keeper_path(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "/");
    g_autofree char *keepers_folder = g_path_get_dirname("/" KEEPER_PROGRAM);
    return g_build_filename(folder, g_str_has_suffix(folder, keepers_folder) ? "../.." : "..", KEEPER_PROGRAM,
                            NULL);
}

void keepers_flush(const char *path)
{
    if (!has_spool())
        return;
    g_autofree char *keeper = keeper_path();
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(path) : g_strdup(path);
    /* With descriptors left alone GLib needs no fork, which some MPI networks forbid. */
    g_spawn_sync(NULL, (char *[]){keeper, "--flush", folder, NULL}, NULL,
                 G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
}

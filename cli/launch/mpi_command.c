#include "cli/launch/mpi_command.h"

#include "cli/launch/program.h"
#include "cli/launch/support.h"

#include <string.h>

/* An option that is not listed here takes a value if the next word names no executable file. So
 * the lists need only be right, not whole. Names are without their dashes. */
struct dialect {
    const char *no_value, *one_value, *two_values, *folder, *list;
};

static const struct dialect mpiexec = {
    .no_value =
        "oversubscribe nooversubscribe allow-run-as-root tag-output timestamp-output report-bindings "
        "display-map display-allocation use-hwthread-cpus merge-stderr-to-stdout nolocal pernode bynode "
        "byslot bycore q quiet v verbose l prepend-rank genvall genvnone envall envnone print-all-exitcodes",
    .one_value =
        "n np c N ppn npernode npersocket H host hosts hostfile machinefile f x path prefix map-by "
        "rank-by bind-to rf rankfile cpu-set cpu-list output output-filename outfile-pattern "
        "errfile-pattern report-pid report-uri timeout stdin tune am preload-files debugger launch-agent "
        "exec-agent launcher launcher-exec bootstrap bootstrap-exec rmk iface genvlist envlist",
    .two_values = "mca gmca omca prtemca gprtemca pmixmca gpmixmca env genv",
    .folder = "wd wdir gwdir",
    .list = "app configfile",
};

static const struct dialect slurm = {
    .no_value =
        "l label O overcommit s oversubscribe exclusive exact overlap u unbuffered v verbose Q quiet K "
        "kill-on-bad-exit k no-kill E preserve-env pty contiguous",
    .one_value =
        "n ntasks N nodes c cpus-per-task p partition A account t time J job-name o output e error i "
        "input w nodelist x exclude C constraint q qos m distribution G gpus gres mem mpi export "
        "ntasks-per-node cpu-bind prolog epilog task-prolog task-epilog comment reservation",
    .two_values = "",
    .folder = "D chdir",
    .list = "multi-prog",
};

static bool is_option(const char *word)
{
    return word[0] == '-';
}

static bool ends_part(const char *word)
{
    return !word || strcmp(word, ":") == 0;
}

/* Returns how many of the words after the option are its values. */
static int read_option(struct mpi_command *result, const char **folder, const struct dialect *dialect,
                       char **words)
{
    const char *name = words[0] + strspn(words[0], "-"), *equals = strchr(name, '=');
    const char *value = equals ? equals + 1 : words[1];
    name = equals ? text_of("%.*s", (int)(equals - name), name) : name;
    result->has_list |= is_listed(name, dialect->list);
    if (!*name || !value || is_listed(name, dialect->no_value))
        return 0;
    if (is_listed(name, dialect->folder))
        *folder = value;
    if (starts_with(value, "PROFILEDIR="))
        result->profile_folder = strchr(value, '=') + 1;
    if (equals)
        return 0;
    if (is_listed(name, dialect->two_values) && !strchr(value, '=') && words[2]) {
        if (strcmp(value, "PROFILEDIR") == 0)
            result->profile_folder = words[2];
        return 2;
    }
    if (is_listed(name, dialect->one_value) || is_listed(name, dialect->folder) ||
        is_listed(name, dialect->list))
        return 1;
    return !is_option(value) && !ends_part(value) && !program_find(value, *folder);
}

struct mpi_command mpi_command_prefix(char **command, char *const *prefix)
{
    const struct dialect *dialect = strcmp(basename(command[0]), "srun") == 0 ? &slurm : &mpiexec;
    struct mpi_command result = {.folder = "."};
    struct words words = {0};
    /* The first word of each part, the launcher or a colon, is copied as it is. */
    for (char **next = command; *next;) {
        const char *folder = result.folder, *last_value = NULL;
        words_add(&words, *next++);
        while (*next && is_option(*next)) {
            int values = read_option(&result, &folder, dialect, next);
            last_value = values ? next[values] : NULL;
            for (int i = 0; i <= values; i++)
                words_add(&words, *next++);
        }
        if (!ends_part(*next) && !result.has_list) {
            if (!result.has_program) {
                result.program = program_find(*next, folder);
                result.folder = folder;
            }
            result.has_program = true;
            words_add_all(&words, prefix);
        } else if (last_value && strchr(last_value, '/') && !result.has_list) {
            program_require(last_value, folder); /* it was a missing program, and no value */
        }
        while (!ends_part(*next))
            words_add(&words, *next++);
    }
    result.words = words.items;
    return result;
}

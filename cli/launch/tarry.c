/* tarry: does `run` itself, with only libc to load, and leaves the rest to tarry-view. */
#include "cli/launch/launch.h"
#include "cli/launch/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_switch(const struct setting *setting)
{
    return setting->type == SETTING_SWITCH || setting->type == SETTING_OVERRIDE;
}

static _Noreturn void print_help(void)
{
    puts("Usage:\n"
         "  tarry run [OPTION...] PROGRAM [ARGUMENT...]\n"
         "  tarry run [OPTION...] mpirun ... PROGRAM [ARGUMENT...]\n"
         "  mpirun ... tarry run [OPTION...] PROGRAM [ARGUMENT...]\n\n"
         "Measure a program, changed or not. A program that is not linked with Tarry is sampled,\n"
         "unless --no-sample is given. Each switch has such a --no- form.\n\n"
         "Options:");
    FOR_EACH_SETTING (setting) {
        if (!setting->flag)
            continue;
        bool shows_default = !is_switch(setting) && *setting->initial;
        const char *value = is_switch(setting)                 ? ""
                            : setting->type == SETTING_COUNT   ? "=N"
                            : setting->type == SETTING_SECONDS ? "=S"
                                                               : "=VALUE";
        printf("  %s--%s%s  (%s%s%s)\n      %s\n", strcmp(setting->flag, "output") == 0 ? "-o, " : "",
               setting->flag, value, setting->name, shows_default ? ", default " : "",
               shows_default ? setting->initial : "", setting->help);
    }
    puts("  --dry-run\n      Print the environment and the command, and run nothing\n"
         "  -h, --help\n      Show this help");
    exit(EXIT_SUCCESS);
}

static const struct setting *find_flag(const char *name)
{
    FOR_EACH_SETTING (setting)
        if (name && setting->flag && strcmp(setting->flag, name) == 0)
            return setting;
    return NULL;
}

/* Ranks may start in another folder than their launcher. */
static const char *anchored(const struct setting *setting, const char *value)
{
    const char *here = setting->type == SETTING_PATH && *value != '/' ? getcwd(NULL, 0) : NULL;
    return here ? text_of("%s/%s", here, value) : value;
}

/* Returns the words after the flag and its value. */
static char **read_flag(char **words)
{
    const char *word = *words++, *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const char *flag = equals ? text_of("%.*s", (int)(equals - word), word) : word;
    const struct setting *setting = find_flag(strcmp(flag, "-o") == 0 ? "output" : after(flag, "--"));
    const struct setting *negated = setting || value ? NULL : find_flag(after(flag, "--no-"));
    if (!setting && !negated)
        fail("unknown option %s; see tarry run --help", flag);
    setting = setting ? setting : negated;
    if (negated && !is_switch(setting))
        fail("unknown option %s: --%s is not a switch", flag, setting->flag);
    if (!value && is_switch(setting))
        value = negated ? "0" : *words && is_listed(*words, "0 1") ? *words++ : "1";
    if (!value && *words && !starts_with(*words, "--"))
        value = *words++;
    if (!value || !*value)
        fail("%s needs a value", flag);
    launch_set(setting->name, anchored(setting, value), flag);
    return words;
}

/* What the MPI launcher has put in the environment comes first. */
static void inherit(const char *entry)
{
    const char *equals = strchr(entry, '=');
    if (equals)
        setenv(text_of("%.*s", (int)(equals - entry), entry), equals + 1, false);
}

static _Noreturn void run(char **words)
{
    unsigned options = LAUNCH_SAMPLES | LAUNCH_SUMMARY;
    unsetenv(LAUNCH_BY_VARIABLE); /* only --inherit may say that it was tau_exec */
    while (*words && **words == '-' && strcmp(*words, "--") != 0) {
        if (is_listed(*words, "-h --help")) {
            print_help();
        } else if (is_listed(*words, "--dry-run")) {
            options |= LAUNCH_DRY_RUN;
            words++;
        } else if (starts_with(*words, INHERIT_FLAG)) {
            inherit(after(*words++, INHERIT_FLAG));
        } else {
            words = read_flag(words);
        }
    }
    words += *words && strcmp(*words, "--") == 0;
    if (!*words)
        fail("run needs a program; see tarry run --help");
    setenv(LAUNCH_BY_VARIABLE, LAUNCHED_BY_TARRY, false);
    launch(words, options);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "run") == 0)
        run(argv + 2);
    if (argc > 2 && strcmp(argv[1], "help") == 0 && strcmp(argv[2], "run") == 0)
        print_help();
    become(installed("libexec/tarry/tarry-view"), argv);
}

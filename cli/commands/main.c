/* tarry-view: every subcommand of tarry but `run`, which the launcher does by itself. */
#include "cli/commands/command.h"

#include <locale.h>
#include <string.h>
#include <tarry.h>

static const struct {
    const char *name;
    const struct command *command;
} commands[] = {
#define COMMAND(name) {#name, &command_##name},
#include "cli/commands/commands.def"
#undef COMMAND
};

static void print_help(FILE *file)
{
    fputs("Usage:\n"
          "  tarry COMMAND [OPTION...] [ARGUMENT...]\n"
          "\n"
          "Measures programs, with MPI or without, and says where their time goes.\n"
          "\n"
          "Commands:\n"
          "  run      Measure a program, changed or not\n",
          file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(file, "  %-8s %s\n", commands[i].name, commands[i].command->summary);
    fputs("\n"
          "Options:\n"
          "  -h, --help     Show this help; `tarry COMMAND --help` shows a command's\n"
          "  -V, --version  Show the version\n"
          "\n"
          "To begin:\n"
          "  mpirun -np 4 tarry run ./app\n"
          "  tarry report\n"
          "\n"
          "DIR is a folder of profiles or a merged file; by default $PROFILEDIR, then the\n"
          "current folder. Exit status: 0 done, 1 diff found a slowdown, 2 error.\n",
          file);
}

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

static enum exit_status dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return command_execute(commands[i].command, argc, argv);
    if (argv[0][0] == '-')
        return command_complain("tarry", "unknown option %s; see `tarry --help`", argv[0]);
    if (strcmp(argv[0], "run") == 0)
        return command_complain("tarry", "the options of run are shown by `tarry run --help`");
    if (g_file_test(argv[0], G_FILE_TEST_IS_DIR))
        return command_complain("tarry", "'%s' is no command; to read that folder, try `tarry report %s`",
                                argv[0], argv[0]);
    return command_complain("tarry", "'%s' is no command; see `tarry --help`", argv[0]);
}

int main(int argc, char **argv)
{
    /* The character set alone: numbers keep their point in every locale. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_ERROR;
    }
    if (is_either(argv[1], "--version", "-V")) {
        puts("tarry " TARRY_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return dispatch(2, (char *[]){argv[2], "--help", NULL});
    if (is_either(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    return dispatch(argc - 1, argv + 1);
}

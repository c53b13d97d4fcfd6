/* The command lines of MPI launchers: where their options end and the programs begin. */
#ifndef TARRY_CLI_LAUNCH_MPI_COMMAND_H
#define TARRY_CLI_LAUNCH_MPI_COMMAND_H

#include <stdbool.h>

struct mpi_command {
    char **words;               /* with the prefix before each program */
    const char *program;        /* the first one's file, or NULL if this host does not have it */
    const char *folder;         /* in which the first one starts */
    const char *profile_folder; /* from an option that sets PROFILEDIR, or NULL */
    bool has_program;           /* if not, they are listed in a file, or the launcher is asked for help */
    bool has_list;
};

/* Fails if the command line names a program that does not exist. */
struct mpi_command mpi_command_prefix(char **command, char *const *prefix);

#endif

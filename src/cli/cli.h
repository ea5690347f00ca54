/* What the commands share. Only this folder prints or exits. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "model/file.h"

typedef struct cli_command cli_command;
struct cli_command {
    const char *name, *arguments, *summary;
    int fewest_arguments, most_arguments;
    /* Takes the command line from the command's name on, and returns the exit status.
     * If it sets `error`, that is printed, and its code is the exit status. */
    int (*run)(const cli_command *self, char **argv, GError **error);
};

/* Parses `options` (or NULL), answers --help, and returns the remaining arguments, which the
 * caller frees. Text options are G_OPTION_ARG_FILENAME: that passes UTF-8 through in any locale. */
GStrv cli_parse(const cli_command *command, char **argv, const GOptionEntry *options,
                GError **error);

/* The model in a file, or in a search's folder. */
model *cli_read_model(const char *path, GError **error);

/* Prints a line for the user on stderr. */
void cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

void cli_print_json(const json_t *json); /* On stdout. */

#endif

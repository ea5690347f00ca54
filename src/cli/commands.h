#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/cli.h"

extern const cli_command *const cli_commands[]; /* Ends with NULL. */

#endif

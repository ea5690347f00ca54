#include "cli/commands.h"

#include "base/threads.h"
#include "comm/comm.h"
#include "kernel/kernel.h"
#include "table/h5.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#define COMMAND(name) extern const cli_command cli_##name;
#include "commands.inc"
#undef COMMAND

const cli_command *const cli_commands[] = {
#define COMMAND(name) &cli_##name,
#include "commands.inc"
#undef COMMAND
    NULL};

static void print_usage(FILE *out)
{
    fputs("Usage: evowatt COMMAND [OPTION...]\n\n"
          "Turns monitoring logs into a small, readable power or energy model.\n\n",
          out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'evowatt COMMAND --help' lists a command's options.\n", out);
}

static void print_version(void)
{
    g_autofree char *mpi = comm_library();
    g_autofree char *hdf5 = h5_library();
    printf("evowatt %s\nMPI: %s\nHDF5: %s\nOpenMP: %s\nInstruction set: %s\n", EVOWATT_VERSION, mpi,
           hdf5, THREADS_OR("yes", "no"), kernel_at(kernel_count() - 1)->name);
}

static int dispatch(char **argv, GError **error)
{
    if (!argv[0]) {
        print_usage(stderr);
        return ERROR_INPUT;
    }
    if (g_str_equal(argv[0], "help") && argv[1] && !g_str_equal(argv[1], "--help"))
        return dispatch((char *[]){argv[1], "--help", NULL}, error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[0])) {
        print_usage(stdout);
        return 0;
    }
    if (g_str_equal(argv[0], "--version")) {
        print_version();
        return 0;
    }
    const char *names[G_N_ELEMENTS(cli_commands)];
    size_t count = 0;
    for (; cli_commands[count]; count++) {
        if (g_str_equal(argv[0], cli_commands[count]->name))
            return cli_commands[count]->run(cli_commands[count], argv, error);
        names[count] = cli_commands[count]->name;
    }
    g_autofree char *hint = error_suggestion(argv[0], names, count);
    return error_input(error, "unknown command '%s'%s", argv[0],
                       *hint ? hint : "; 'evowatt --help' lists them");
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* For GLib's help text. Numbers keep the C locale. */
    g_autoptr(GError) error = NULL;
    int status = dispatch(argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        (void)error_failed(&error, "cannot write the output: %s", g_strerror(errno));
    if (error && comm_rank() == 0)
        cli_note("%s", error->message);
    comm_finish();
    if (!error)
        return status;
    return error->domain == EVOWATT_ERROR ? error->code : ERROR_FAILED;
}

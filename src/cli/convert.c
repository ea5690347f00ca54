#include "cli/cli.h"
#include "table/h5.h"
#include "table/table_h5.h"

#include <sys/stat.h>

/* As in `convert *.csv`, the second name may be a file that was never meant as the output. */
static bool check_output(const char *in, const char *out, GError **error)
{
    struct stat status;
    if (g_str_equal(out, "-") || stat(out, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return true;
    bool is_h5 = h5_recognise(out);
    if (!g_str_equal(in, "-") && h5_recognise(in) == is_h5)
        return error_at(error, out, 0,
                        "exists, and is of the same kind as %s; remove it, or give another name",
                        in);
    return !is_h5 || table_h5_is_ours(out) ||
           error_at(
               error, out, 0,
               "exists, and is not a table that evowatt wrote; remove it, or give another name");
}

static int run(const cli_command *self, char **argv, GError **error)
{
    g_auto(GStrv) paths = cli_parse(self, argv, NULL, error);
    g_autoptr(table) data =
        paths && check_output(paths[0], paths[1], error) ? table_read(paths[0], error) : NULL;
    if (!data)
        return ERROR_INPUT;
    /* Stray text would be stored as a column of names, far from the line that caused it. */
    for (size_t i = 0; i < table_width(data); i++) {
        const table_column *column = table_at(data, i);
        g_autoptr(GError) stray = NULL;
        if (!table_holds_names(column) && !table_holds_time(column) &&
            !table_require_numbers(data, column->about.name, &stray))
            cli_note("%s; kept as text", stray->message);
    }
    return table_write(data, paths[1], error) ? 0 : ERROR_FAILED;
}

const cli_command cli_convert = {
    "convert", "TABLE TABLE", "Convert a table between CSV and HDF5 (.h5); - is a pipe", 2, 2, run};

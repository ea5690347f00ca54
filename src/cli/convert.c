#include "cli/cli.h"
#include "table/table.h"

static int run(const cli_command *self, char **argv, GError **error)
{
    g_auto(GStrv) paths = cli_parse(self, argv, NULL, error);
    g_autoptr(table) data = paths ? table_read(paths[0], error) : NULL;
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

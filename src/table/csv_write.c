#include "table/csv.h"

#include "base/file.h"
#include "table/cell.h"

#include <errno.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 16 };

static void append_row(const table *self, size_t row, GString *out)
{
    size_t start = out->len, width = table_width(self);
    for (size_t i = 0; i < width; i++) {
        const table_column *column = table_at(self, i);
        if (i)
            g_string_append_c(out, ',');
        if (!column->labels)
            cell_write_number(out, column->values[row]);
        else if (table_label(column, row))
            cell_write_text(out, table_label(column, row));
    }
    /* Readers would take a row of nothing for a blank line. */
    if (out->len - start == width - 1)
        g_string_insert(out, (gssize)start, "\"\"");
    g_string_append_c(out, '\n');
}

static bool print(const table *self, FILE *file)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < table_width(self); i++) {
        cell_write_header(out, &table_at(self, i)->about);
        g_string_append_c(out, i + 1 < table_width(self) ? ',' : '\n');
    }
    for (size_t row = 0; row < table_rows(self); row++) {
        append_row(self, row, out);
        if (out->len >= FLUSH_BYTES) {
            if (fwrite(out->str, 1, out->len, file) != out->len)
                return false;
            g_string_truncate(out, 0);
        }
    }
    return fwrite(out->str, 1, out->len, file) == out->len;
}

bool csv_write(const table *self, const char *path, GError **error)
{
    bool piped = g_str_equal(path, "-");
    /* A device or a pipe is written into, never replaced. */
    bool direct = piped || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                            !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    if (!direct && !file_check_destination(path, error))
        return false;
    g_autofree char *draft = direct ? NULL : file_draft_name(path);
    FILE *file = piped ? stdout : fopen(direct ? path : draft, "wbe");
    bool written = file && print(self, file);
    if (file && !piped)
        written &= fclose(file) == 0;
    if (written)
        return direct || file_commit(draft, path, error);
    int cause = errno;
    if (draft)
        unlink(draft);
    return error_failed(error, "%s: cannot write: %s", piped ? "standard output" : path,
                        g_strerror(cause));
}

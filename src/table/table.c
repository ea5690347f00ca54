#include "table/table.h"

#include "table/cell.h"
#include "table/csv.h"
#include "table/doubles.h"
#include "table/h5.h"
#include "table/table_h5.h"

#include <math.h>

/* What callers see comes first, so that a table_column leads back to the rest. */
typedef struct {
    table_column column;
    size_t rows;
} stored_column;

typedef struct {
    size_t row, line;
} line_mark;

struct table {
    char *source;
    size_t rows;
    GPtrArray *columns;
    GHashTable *by_name;
    GPtrArray *names; /* With those of the columns that were passed over. */
    GArray *marks;    /* Only where rows and lines fall out of step. */
};

static void free_column(gpointer data)
{
    table_column *column = data;
    quantity_clear(&column->about);
    g_free(column->values);
    if (column->labels)
        g_ptr_array_unref(column->labels);
    g_free(column);
}

table *table_new(const char *source, size_t rows)
{
    table *self = g_new(table, 1);
    *self = (table){g_strdup(source),
                    rows,
                    g_ptr_array_new_with_free_func(free_column),
                    g_hash_table_new(g_str_hash, g_str_equal),
                    g_ptr_array_new_with_free_func(g_free),
                    g_array_new(FALSE, FALSE, sizeof(line_mark))};
    return self;
}

void table_free(table *self)
{
    if (!self)
        return;
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->columns);
    g_array_unref(self->marks);
    g_free(self->source);
    g_free(self);
}

table_column *table_add(table *self, const quantity *about, double *values, GPtrArray *labels)
{
    values = values ? values : doubles_missing(NULL, self->rows);
    stored_column *stored = g_new(stored_column, 1);
    *stored = (stored_column){{quantity_copy(about), values, labels}, self->rows};
    g_ptr_array_add(self->columns, stored);
    g_hash_table_insert(self->by_name, stored->column.about.name, stored);
    g_ptr_array_add(self->names, g_strdup(about->name));
    return &stored->column;
}

void table_pass_over(table *self, const char *name)
{
    g_ptr_array_add(self->names, g_strdup(name));
}

bool table_may_want(const char *const *wanted, const char *name)
{
    size_t length = strlen(name);
    for (const char *const *each = wanted; each && *each; each++)
        if (g_ascii_strncasecmp(*each, name, length) == 0 && strchr(" [(", (*each)[length]))
            return true;
    return !wanted;
}

const char *table_source(const table *self)
{
    return self->source;
}

size_t table_rows(const table *self)
{
    return self->rows;
}

size_t table_width(const table *self)
{
    return self->columns->len;
}

const table_column *table_at(const table *self, size_t index)
{
    return self->columns->pdata[index];
}

const table_column *table_find(const table *self, const char *name)
{
    const table_column *column = g_hash_table_lookup(self->by_name, name);
    if (column)
        return column;
    /* People also give the header as the file has it, with its unit. */
    quantity typed = cell_read_header(name);
    column = g_hash_table_lookup(self->by_name, typed.name);
    bool same = column && g_strcmp0(column->about.unit, typed.unit) == 0;
    quantity_clear(&typed);
    return same ? column : NULL;
}

const table_column *table_require(const table *self, const char *name, GError **error)
{
    const table_column *column = table_find(self, name);
    if (column)
        return column;
    size_t count = self->names->len;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = self->names->pdata[i];
    g_autofree char *hint = error_suggestion(name, names, count);
    if (!*hint && count <= 24) {
        g_autofree char *list = g_strjoinv(", ", (GStrv)names);
        g_free(hint);
        hint = g_strconcat("; the columns are ", list, NULL);
    }
    error_set_at(error, self->source, 0, "no column '%s'%s", name, hint);
    return NULL;
}

const char *table_label(const table_column *column, size_t row)
{
    return isnan(column->values[row]) ? NULL : column->labels->pdata[(size_t)column->values[row]];
}

const table_column *table_require_numbers(const table *self, const char *name, GError **error)
{
    const table_column *column = table_require(self, name, error);
    if (!column || !column->labels)
        return column;
    const char *cell = "";
    size_t found = 0;
    /* The first cell that is no number under either decimal mark; else the first that has one. */
    for (size_t row = 0; row < self->rows; row++) {
        const char *label = table_label(column, row);
        bool number = label && cell_is_number(label);
        if (label && (!number || (!*cell && strchr(label, ',')))) {
            cell = label;
            found = row;
            if (!number)
                break;
        }
    }
    size_t line = table_line(self, found);
    g_autofree char *place = line ? g_strdup("") : g_strdup_printf("row %zu: ", found + 1);
    const char *hint = cell_is_number(cell)      ? "; the column mixes decimal commas and points"
                       : cell_is_decorated(cell) ? "; save it without units or thousands separators"
                                                 : "";
    error_set_at(error, self->source, line, "%scolumn '%s' needs numbers, found '%s'%s", place,
                 column->about.name, cell, hint);
    return NULL;
}

/* The share of a text column's cells that pass `test`, in a long one by a thousand spread evenly.
 */
static double share_of_labels(const table_column *column, bool (*test)(const char *))
{
    size_t passed = 0, present = 0, rows = ((const stored_column *)column)->rows;
    for (size_t row = 0; row < rows; row++) {
        const char *label = table_label(column, row);
        if (label) {
            present++;
            passed += test(label);
            row += rows / 1000;
        }
    }
    return (double)passed / (double)MAX(present, 1);
}

bool table_holds_names(const table_column *column)
{
    return column->labels && share_of_labels(column, cell_is_decorated) < 0.5;
}

static bool mostly_rises(const table_column *column)
{
    size_t rises = 0, falls = 0;
    for (size_t row = 1; row < ((const stored_column *)column)->rows; row++) {
        rises += column->values[row] > column->values[row - 1];
        falls += column->values[row] < column->values[row - 1];
    }
    return rises > 4 * falls;
}

bool table_holds_time(const table_column *column)
{
    if (g_strcmp0(column->about.kind, "time") == 0)
        return true;
    if (column->labels)
        return share_of_labels(column, cell_is_date) > 0.5;
    const char *name = column->about.name;
    if (g_regex_match_simple(
            "(^|[ _.])(time[ _]?stamp|date|date_?time|unix_?time|epoch_?time)"
            "([ _](s|ms|us|ns|utc))?$|^(unnamed: \\d+|job_?id|t(ime)?_(start|end))$",
            name, G_REGEX_CASELESS, 0))
        return true;
    /* "time" may as well be how long each job ran, which is an input. A clock rises. */
    return g_regex_match_simple("^(t|ts|time|epoch|elapsed|elapsed_?time|seconds|index|idx|row|id|"
                                "sample|step)([ _](s|ms|us|ns|sec|id|number))?$",
                                name, G_REGEX_CASELESS, 0) &&
           mostly_rises(column);
}

void table_set_line(table *self, size_t row, size_t line)
{
    g_array_append_val(self->marks, ((line_mark){row, line}));
}

size_t table_line(const table *self, size_t row)
{
    for (guint i = self->marks->len; i-- > 0;) {
        line_mark mark = g_array_index(self->marks, line_mark, i);
        if (mark.row <= row)
            return mark.line + (row - mark.row);
    }
    return 0;
}

table *table_read(const char *path, GError **error)
{
    return table_read_some(path, NULL, error);
}

table *table_read_some(const char *path, const char *const *wanted, GError **error)
{
    return h5_recognise(path) ? table_read_h5(path, wanted, error) : csv_read(path, wanted, error);
}

bool table_write(const table *self, const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".h5") || g_str_has_suffix(lower, ".hdf5"))
        return table_write_h5(self, path, error);
    return csv_write(self, path, error);
}

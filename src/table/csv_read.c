#include "table/csv.h"

#include "table/cell.h"
#include "table/doubles.h"
#include "table/fields.h"
#include "table/labels.h"
#include "table/layout.h"

#include <math.h>

typedef struct {
    double *values;
    label_set labels;
    bool passed_over; /* It then has no values. */
} growing_column;

typedef struct {
    line_reader *in;
    layout layout;
    growing_column *columns;
    decimal_style *styles;
    size_t rows, capacity;
    size_t filled_rows; /* Without the rows of bare separators that spreadsheets end with. */
    GArray *marks;      /* Pairs of row and line. */
    size_t next_line;
    GString *cell;
    double *row;
    cell_grid waiting; /* The last rows, which are counted but not yet read. */
} reader;

static void clear_reader(reader *self)
{
    for (size_t i = 0; self->columns && i < self->layout.width; i++) {
        g_free(self->columns[i].values);
        labels_clear(&self->columns[i].labels);
    }
    g_free(self->columns);
    g_free(self->styles);
    g_free(self->row);
    grid_clear(&self->waiting);
    g_array_unref(self->marks);
    g_string_free(self->cell, TRUE);
    layout_clear(&self->layout);
    line_reader_free(self->in);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, clear_reader)

static void turn_to_text(growing_column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column->values[row])) {
            char text[NUMBER_TEXT_SIZE];
            number_format(column->values[row], text);
            column->values[row] = labels_code(&column->labels, text);
        }
}

static bool take_cell(reader *self, size_t index, size_t row, size_t line, GError **error)
{
    growing_column *column = &self->columns[index];
    if (column->passed_over)
        return true;
    decimal_style *style = &self->styles[index];
    const char *cell = self->cell->str;
    double *value = &column->values[row];
    /* Names come in runs. */
    if (column->labels.texts && row && !isnan(value[-1]) && *cell != '\'' &&
        g_str_equal(cell, column->labels.texts->pdata[(size_t)value[-1]])) {
        *value = value[-1];
        return true;
    }
    if (!g_utf8_validate_len(cell, self->cell->len, NULL))
        return error_at(error, line_reader_path(self->in), line,
                        "not UTF-8 text; save it as UTF-8");
    if (!style->words) {
        if (fields_read_number(style, cell, line, value))
            return true;
        turn_to_text(column, row);
        *style = (decimal_style){.words = true};
    }
    *value = labels_code(&column->labels, cell_is_missing(cell) ? NULL : cell_unguard(cell));
    return true;
}

static bool ragged(const reader *self, size_t line, size_t count, GError **error)
{
    return error_at(error, line_reader_path(self->in), line,
                    "the row has %zu cell%s, but the header on line %zu has %zu", count,
                    count == 1 ? "" : "s", self->layout.header_line, self->layout.width);
}

static bool grow(reader *self, size_t capacity, GError **error)
{
    double kept = 0;
    for (size_t i = 0; i < self->layout.width; i++)
        kept += !self->columns[i].passed_over;
    if (!doubles_check_room(line_reader_path(self->in), (double)capacity, kept, error))
        return false;
    self->capacity = capacity;
    for (size_t i = 0; i < self->layout.width; i++)
        if (!self->columns[i].passed_over)
            self->columns[i].values = doubles_resize(self->columns[i].values, capacity);
    return true;
}

static void count_row(reader *self, size_t line, bool filled)
{
    if (line != self->next_line)
        g_array_append_vals(self->marks, (size_t[]){self->rows, line}, 2);
    self->next_line = line + 1;
    self->rows++;
    if (filled)
        self->filled_rows = self->rows;
}

static bool read_row(reader *self, text_range text, GError **error)
{
    size_t width = self->layout.width, line = line_reader_number(self->in), count = 0;
    bool filled = text.begin < text.end && *text.begin == '"';
    field_cursor cursor = fields_start(text, self->layout.separator, self->in);
    for (; count < width && !cursor.done; count++) {
        size_t numbers =
            fields_next_numbers(&cursor, self->styles + count, self->row, width - count);
        for (size_t i = 0; i < numbers && count < width; i++)
            self->columns[count++].values[self->rows] = self->row[i];
        filled |= numbers > 0;
        if (count == width || cursor.done)
            break;
        fields_next(&cursor, self->cell);
        filled |= self->cell->len > 0;
        if (!take_cell(self, count, self->rows, line, error))
            return false;
    }
    /* Stray separators at the end of a line or of the header lose nothing. */
    bool fits = true;
    for (size_t i = count; i < width; i++) {
        fits &= !filled || !*self->layout.columns[i].name;
        if (!self->columns[i].passed_over)
            self->columns[i].values[self->rows] = NAN;
    }
    for (; fields_next(&cursor, self->cell); count++)
        fits &= !self->cell->len;
    if (cursor.unclosed)
        return error_at(error, line_reader_path(self->in), line, "a quote is never closed");
    if (!fits)
        return ragged(self, line, count, error);
    count_row(self, line, filled);
    return true;
}

static bool same_text(text_range a, text_range b)
{
    return a.end - a.begin == b.end - b.begin &&
           memcmp(a.begin, b.begin, (size_t)(a.end - a.begin)) == 0;
}

static bool read_waiting_column(reader *self, size_t index, GError **error)
{
    const cell_grid *grid = &self->waiting;
    decimal_style *style = &self->styles[index];
    size_t first = self->rows - grid->rows;
    double *values = self->columns[index].values + first;
    if (!style->words && !fields_column_numbers(grid, index, style, values))
        return true;
    for (size_t row = 0; row < grid->rows; row++) {
        if (!style->words && !isnan(values[row]))
            continue;
        text_range text = grid_cell(grid, row, index);
        if (row && same_text(text, grid_cell(grid, row - 1, index))) {
            values[row] = values[row - 1];
            continue;
        }
        field_cursor cursor = fields_start(text, grid->separator, NULL);
        fields_next(&cursor, self->cell);
        if (!take_cell(self, index, first + row, grid->lines[row], error))
            return false;
    }
    return true;
}

static bool read_waiting(reader *self, GError **error)
{
    for (size_t i = 0; self->waiting.rows && i < self->layout.width; i++)
        if (!self->columns[i].passed_over && !read_waiting_column(self, i, error))
            return false;
    self->waiting.rows = 0;
    return true;
}

/* Most rows wait in the grid. The others need their cells taken in order. */
static bool read_rows(reader *self, GError **error)
{
    for (text_range line;;) {
        if (self->waiting.rows == self->waiting.capacity ||
            !line_reader_next_held(self->in, &line)) {
            if (!read_waiting(self, error))
                return false;
            if (!line_reader_next(self->in, &line))
                return line_reader_finish(self->in, error);
        }
        /* With one column, an empty line is how a missing value is written. */
        bool missing = self->layout.width == 1 && self->rows && line.begin == line.end;
        if (!missing && layout_skips(line, self->layout.separator))
            continue;
        if (self->rows == self->capacity &&
            !grow(self, self->capacity + self->capacity / 2 + 1, error))
            return false;
        size_t number = line_reader_number(self->in);
        if (grid_add(&self->waiting, line, number))
            count_row(self, number, true);
        else if (!read_waiting(self, error) || !read_row(self, line, error))
            return false;
    }
}

/* True and False, as Python, R and spreadsheets write them, are 1 and 0. */
static void flags_to_numbers(growing_column *column, size_t rows)
{
    const GPtrArray *texts = column->labels.texts;
    for (guint i = 0; texts && i < texts->len; i++)
        if (g_ascii_strcasecmp(texts->pdata[i], "true") != 0 &&
            g_ascii_strcasecmp(texts->pdata[i], "false") != 0)
            return;
    for (size_t row = 0; texts && row < rows; row++)
        if (!isnan(column->values[row]))
            column->values[row] = strlen(texts->pdata[(size_t)column->values[row]]) == 4;
    labels_clear(&column->labels);
}

static table *assemble(reader *self, GError **error)
{
    const char *path = line_reader_path(self->in);
    size_t rows = self->filled_rows;
    g_autoptr(table) result = table_new(path, rows);
    for (guint i = 0; i < self->marks->len; i += 2)
        table_set_line(result, g_array_index(self->marks, size_t, i),
                       g_array_index(self->marks, size_t, i + 1));
    for (size_t i = 0; i < self->layout.width; i++) {
        growing_column *column = &self->columns[i];
        quantity about = self->layout.columns[i];
        g_autofree char *made_up = NULL;
        if (column->passed_over) {
            table_pass_over(result, about.name);
            continue;
        }
        if (!*about.name) {
            size_t row = 0;
            while (row < rows && isnan(column->values[row]))
                row++;
            if (row == rows)
                continue;
            about.name = made_up = g_strdup_printf("Unnamed: %zu", i);
        }
        if (table_find(result, about.name)) {
            error_set_at(error, path, self->layout.header_line, "two columns are named '%s'",
                         about.name);
            return NULL;
        }
        flags_to_numbers(column, rows);
        table_add(result, &about, doubles_resize(g_steal_pointer(&column->values), rows),
                  labels_finish(&column->labels));
    }
    return g_steal_pointer(&result);
}

/* True if, in most columns that have numbers, the last is the sum or the mean of the others. */
static bool last_row_sums_up(const table *data)
{
    size_t last = table_rows(data) - 1, filled = 0, summing = 0;
    for (size_t i = 0; i < table_width(data); i++) {
        const table_column *column = table_at(data, i);
        double sum = 0, count = 0, value = column->values[last];
        if (column->labels || isnan(value))
            continue;
        for (size_t row = 0; row < last; row++)
            if (!isnan(column->values[row])) {
                sum += column->values[row];
                count++;
            }
        filled++;
        summing += MIN(fabs(sum - value), fabs(sum / count - value)) <= 0.01 * fabs(value);
    }
    return 2 * summing > filled;
}

/* A spreadsheet's closing row would pass for one more measurement, and a huge one. */
static bool check_last_row(const table *data, GError **error)
{
    size_t rows = table_rows(data);
    for (size_t i = 0; rows > 2 && i < table_width(data); i++) {
        const table_column *column = table_at(data, i);
        const char *label = column->labels ? table_label(column, rows - 1) : NULL;
        if (label && column->values[rows - 2] != column->values[rows - 1] &&
            g_regex_match_simple("^(grand )?(totals?|sum|mean|average|avg):?$", label,
                                 G_REGEX_CASELESS, 0) &&
            last_row_sums_up(data))
            return error_at(error, table_source(data), table_line(data, rows - 1),
                            "the row '%s' sums up the others and is no measurement; remove it",
                            label);
    }
    return true;
}

/* Columns that are not wanted still matter where they could show the file's decimal mark, which
 * bare cells between commas cannot, and where they could name a row of totals. */
static void choose_columns(reader *self, const char *const *wanted)
{
    const layout *shape = &self->layout;
    text_range ahead = line_reader_ahead(self->in);
    bool plain =
        shape->separator == ',' && !memchr(ahead.begin, '"', (size_t)(ahead.end - ahead.begin));
    for (size_t i = 0; i < shape->width; i++) {
        const char *name = shape->columns[i].name;
        self->columns[i].passed_over =
            plain && i > 0 && !shape->holds_text[i] && *name && !table_may_want(wanted, name);
        self->styles[i].words = shape->holds_text[i] || self->columns[i].passed_over;
    }
}

table *csv_read(const char *path, const char *const *wanted, GError **error)
{
    g_auto(reader)
        self = {line_reader_open(path, error), .marks = g_array_new(FALSE, FALSE, sizeof(size_t)),
                .cell = g_string_new(NULL)};
    if (!self.in || !layout_read(&self.layout, self.in, error))
        return NULL;
    path = line_reader_path(self.in);
    if (!self.layout.header_line) {
        error_set_at(error, path, 1, "no header: the first row must name the columns");
        return NULL;
    }
    size_t width = self.layout.width;
    char separator = self.layout.separator;
    self.columns = g_new0(growing_column, width);
    self.row = g_new(double, width);
    self.styles = g_new0(decimal_style, width);
    choose_columns(&self, wanted);
    self.waiting = grid_new(width, separator);
    if (!grow(&self, line_reader_estimate(self.in), error) || !read_rows(&self, error) ||
        !fields_check_decimals(self.styles, width, separator, path, error))
        return NULL;
    g_autoptr(table) result = assemble(&self, error);
    return result && check_last_row(result, error) ? g_steal_pointer(&result) : NULL;
}

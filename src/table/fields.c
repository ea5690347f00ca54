#include "table/fields.h"

#include "table/cell.h"
#include "table/decimals.h"
#include "table/span.h"

enum { LONGEST_QUOTE = 1 << 20, RUN_CELLS = 128 };

/* The width of the blank at `at`, or 0. Spreadsheets pad with no-break spaces too. */
static size_t blank_width(const char *at, const char *end, char separator)
{
    if (at == end)
        return 0;
    if (*at == ' ' || (*at == '\t' && separator != '\t'))
        return 1;
    return end - at >= 2 && at[0] == '\xC2' && at[1] == '\xA0' ? 2 : 0;
}

static void skip_blanks(field_cursor *self)
{
    for (size_t width; (width = blank_width(self->rest.begin, self->rest.end, self->separator));)
        self->rest.begin += width;
}

field_cursor fields_start(text_range line, char separator, line_reader *more)
{
    return (field_cursor){line, separator, more, false, false};
}

static void take_quoted(field_cursor *self, GString *cell)
{
    text_range *rest = &self->rest;
    for (rest->begin++;;) {
        const char *quote = memchr(rest->begin, '"', (size_t)(rest->end - rest->begin));
        g_string_append_len(cell, rest->begin, (quote ? quote : rest->end) - rest->begin);
        if (quote) {
            rest->begin = quote + 1;
            if (rest->begin == rest->end || *rest->begin != '"')
                return;
            g_string_append_c(cell, *rest->begin++);
        } else if (self->more && cell->len < LONGEST_QUOTE && line_reader_next(self->more, rest)) {
            g_string_append_c(cell, '\n');
        } else {
            rest->begin = rest->end = "";
            self->unclosed = true;
            return;
        }
    }
}

/* Quotes keep the spaces around text, but not around a number. */
static void unpad_number(GString *cell)
{
    if (!cell->len || (*cell->str != ' ' && cell->str[cell->len - 1] != ' '))
        return;
    g_autofree char *bare = g_strstrip(g_strdup(cell->str));
    if (cell_is_number(bare) || cell_is_missing(bare))
        g_string_assign(cell, bare);
}

bool fields_next(field_cursor *self, GString *cell)
{
    if (self->done)
        return false;
    g_string_truncate(cell, 0);
    skip_blanks(self);
    if (self->rest.begin < self->rest.end && *self->rest.begin == '"') {
        take_quoted(self, cell);
        unpad_number(cell);
    }

    const char *begin = self->rest.begin, *end = self->rest.end, *next = begin, *last = begin;
    bool spaced = self->separator == ' ';
    while (next < end && *next != self->separator && !(spaced && *next == '\t')) {
        size_t width = blank_width(next, end, self->separator);
        next += MAX(width, 1);
        if (!width)
            last = next;
    }
    g_string_append_len(cell, begin, last - begin);
    self->rest.begin = next + (next < end);
    if (spaced)
        skip_blanks(self);
    self->done = spaced ? self->rest.begin == end : next == end;
    return true;
}

GStrv fields_rest(field_cursor *self)
{
    GPtrArray *cells = g_ptr_array_new();
    g_autoptr(GString) cell = g_string_new(NULL);
    while (fields_next(self, cell))
        g_ptr_array_add(cells, g_strdup(cell->str));
    g_ptr_array_add(cells, NULL);
    return (GStrv)g_ptr_array_free(cells, FALSE);
}

GStrv fields_split(const char *line, char separator)
{
    field_cursor cursor = fields_start((text_range){line, line + strlen(line)}, separator, NULL);
    return fields_rest(&cursor);
}

/* Notes whether the cell rules out a thousands separator. */
static void note_decimals(decimal_style *style, text_range cell, double value)
{
    size_t length = (size_t)(cell.end - cell.begin);
    bool like_thousands = length > 4 && cell.end[-4] == style->point &&
                          g_ascii_isdigit(cell.end[-2]) && fabs(value) >= 1 && fabs(value) < 1000;
    style->proven |= !like_thousands && memchr(cell.begin, style->point, length);
}

/* No line holds a newline, so that mark reads whole numbers only. */
static char known_point(const decimal_style *style, char separator)
{
    return style->point && style->point != separator ? style->point : '\n';
}

size_t fields_column_numbers(const cell_grid *grid, size_t column, decimal_style *style,
                             double *values)
{
    char points[GRID_MOST_ROWS];
    memset(points, known_point(style, grid->separator), grid->rows);
    cell_run run = {grid->text, grid->bounds + column, grid->width + 1, grid->rows, points};
    size_t others = decimals_read(&run, values);
    for (size_t row = 0; style->point && !style->proven && row < grid->rows; row++)
        if (!isnan(values[row]))
            note_decimals(style, grid_cell(grid, row, column), values[row]);
    return others;
}

/* Locates up to `count` cells, while they are in columns of numbers and end in a digit. */
static size_t locate_numbers(const field_cursor *self, const decimal_style *styles, size_t count,
                             int32_t *bounds)
{
    const char *text = self->rest.begin, *end = self->rest.end, separator = self->separator;
    size_t found = 0;
    bounds[0] = -1;
    for (const char *at = text; at <= end; at += SPAN_BYTES) {
        uint64_t stops = at < end ? span_find(at, end, separator) : 0;
        for (stops |= end - at < SPAN_BYTES ? UINT64_C(1) << (end - at) : 0; stops;
             stops &= stops - 1) {
            const char *stop = at + __builtin_ctzll(stops);
            if (separator == ' ' && (stop == text || stop[-1] == ' '))
                continue;
            if (found == count || styles[found].words || stop == text ||
                (unsigned)(stop[-1] - '0') > 9)
                return found;
            bounds[++found] = (int32_t)(stop - text);
        }
    }
    return found;
}

size_t fields_next_numbers(field_cursor *self, decimal_style *styles, double *values, size_t count)
{
    const char *text = self->rest.begin, *end = self->rest.end, separator = self->separator;
    int32_t bounds[RUN_CELLS + 1];
    char points[RUN_CELLS];
    size_t found = locate_numbers(self, styles, MIN(count, RUN_CELLS), bounds), taken = 0;
    for (size_t i = 0; i < found; i++)
        points[i] = known_point(&styles[i], separator);
    decimals_read(&(cell_run){text, bounds, 1, found, points}, values);
    for (; taken < found && !isnan(values[taken]); taken++)
        if (styles[taken].point && !styles[taken].proven)
            note_decimals(&styles[taken],
                          (text_range){text + (bounds[taken] + 1), text + bounds[taken + 1]},
                          values[taken]);
    if (!taken)
        return 0;
    const char *stop = text + bounds[taken];
    self->done = stop == end || (separator == ' ' && stop + 1 == end);
    self->rest.begin = stop + (stop < end);
    return taken;
}

bool fields_read_number(decimal_style *style, const char *cell, size_t line, double *value)
{
    const char *end = cell + strlen(cell), *mark = strpbrk(cell, ".,");
    if (number_scan(cell, end, mark ? *mark : '.', value) != end) {
        *value = NAN;
        return cell_is_missing(cell);
    }
    if (!isfinite(*value))
        return false;
    if (!mark)
        return true;
    if (!style->point) {
        *style = (decimal_style){*mark, .line = line};
        g_strlcpy(style->example, cell, sizeof style->example);
    }
    if (*mark != style->point)
        return false;
    note_decimals(style, (text_range){cell, end}, *value);
    return true;
}

bool fields_check_decimals(const decimal_style *styles, size_t count, char separator,
                           const char *path, GError **error)
{
    bool commas = false, points = false;
    for (size_t i = 0; i < count; i++) {
        commas |= styles[i].proven && styles[i].point == ',';
        points |= styles[i].proven && styles[i].point == '.';
    }
    /* Semicolons are what spreadsheets separate with where the comma is the decimal mark. */
    bool comma_expected = commas || (separator == ';' && !points);
    for (size_t i = 0; i < count; i++)
        if (styles[i].point && !styles[i].proven &&
            (styles[i].point == ',' ? !comma_expected : commas))
            return error_at(error, path, styles[i].line,
                            "'%s' may be a fraction or have a thousands separator; save the file "
                            "with decimal points and no thousands separators",
                            styles[i].example);
    return true;
}

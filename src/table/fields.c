#include "table/fields.h"

#include "table/cell.h"

enum { LONGEST_QUOTE = 1 << 20 };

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

bool fields_next(field_cursor *self, GString *cell)
{
    if (self->done)
        return false;
    g_string_truncate(cell, 0);
    skip_blanks(self);
    if (self->rest.begin < self->rest.end && *self->rest.begin == '"')
        take_quoted(self, cell);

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

void fields_note_decimals(decimal_style *style, const char *begin, const char *end, double value)
{
    bool like_thousands = end - begin > 4 && end[-4] == style->point && g_ascii_isdigit(end[-2]) &&
                          fabs(value) >= 1 && fabs(value) < 1000;
    style->proven |= !like_thousands && memchr(begin, style->point, (size_t)(end - begin));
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
    fields_note_decimals(style, cell, end, *value);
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

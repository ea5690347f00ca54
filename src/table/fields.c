#include "table/fields.h"

#include "base/digits.h"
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
static void note_decimals(decimal_style *style, const char *begin, const char *end, double value)
{
    bool like_thousands = end - begin > 4 && end[-4] == style->point && g_ascii_isdigit(end[-2]) &&
                          fabs(value) >= 1 && fabs(value) < 1000;
    style->proven |= !like_thousands && memchr(begin, style->point, (size_t)(end - begin));
}

/* A whole cell of 1 to 8 digits and at most one `point`, which most cells are. */
static inline bool read_short(uint64_t bytes, size_t length, char point, double *value)
{
    static const double divisors[] = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
    bytes <<= 64 - 8 * length;
    uint64_t others = digits_others(bytes);
    if (!others) {
        *value = digits_value(bytes);
        return true;
    }
    unsigned place = (unsigned)__builtin_ctzll(others) / 8;
    if ((others & (others - 1)) || (uint8_t)(bytes >> 8 * place) != (point ^ '0') || length == 1)
        return false;
    uint64_t before = (others >> 7) - 1, after = ~((others << 1) - 1);
    *value = digits_value((bytes & before) << 8 | (bytes & after)) / divisors[place];
    return true;
}

/* The same for 9 to 20 characters, with the point among the first 8. */
static inline bool read_long(const char *begin, size_t length, char point, double *value)
{
    static const uint64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t head = digits_load(begin), tail = digits_load(begin + length - 8),
             others = digits_others(head);
    unsigned whole = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    /* What lies between the whole digits, with any point, and the last eight. */
    size_t used = whole + (others != 0), between = length - MIN(used + 8, length),
           repeated = used + 8 + between - length;
    if (!whole || between > 8 || (others ? begin[whole] != point : length > 16))
        return false;
    uint64_t middle = between ? digits_load(begin + used) << (64 - 8 * between) : 0;
    tail = tail >> 8 * repeated << 8 * repeated;
    if (digits_others(middle) | digits_others(tail))
        return false;
    uint64_t digits =
        (digits_value(head << (64 - 8 * whole)) * tens[between] + digits_value(middle)) *
            tens[8 - repeated] +
        digits_value(tail);
    *value = others || length == 16 ? number_scaled(digits, others ? (long)used - (long)length : 0)
                                    : (double)(int64_t)digits;
    return true;
}

static inline bool read_bare(const char *begin, const char *stop, const char *end, char point,
                             double *value)
{
    size_t length = (size_t)(stop - begin);
    if (length > 8
            ? length <= 20 && read_long(begin, length, point, value)
            : length && end - begin >= 8 && read_short(digits_load(begin), length, point, value))
        return true;
    return number_scan(begin, end, point, value) == stop && isfinite(*value);
}

/* Each cell's end is found before the cell is read, so that the processor can overlap cells. */
size_t fields_next_numbers(field_cursor *self, decimal_style *styles, double *values, size_t count)
{
    const char *next = self->rest.begin, *end = self->rest.end, separator = self->separator;
    size_t taken = 0;
    for (; taken < count && next < end && !styles[taken].words; taken++) {
        const char *begin = next;
        while (*begin == ' ' && begin + 1 < end)
            begin++;
        const char *stop = begin;
        uint64_t found = 0;
        while (end - stop >= 8 && !(found = digits_find(digits_load(stop), separator)))
            stop += 8;
        stop += found ? __builtin_ctzll(found) / 8 : 0;
        while (!found && stop < end && *stop != separator)
            stop++;

        decimal_style *style = &styles[taken];
        /* No line holds a newline, so that mark reads whole numbers only. */
        char point = style->point && style->point != separator ? style->point : '\n';
        if (!read_bare(begin, stop, end, point, &values[taken]))
            break;
        if (style->point && !style->proven)
            note_decimals(style, begin, stop, values[taken]);
        self->done = stop == end || (separator == ' ' && stop + 1 == end);
        next = stop + (stop < end);
    }
    self->rest.begin = next;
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
    note_decimals(style, cell, end, *value);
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

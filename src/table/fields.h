/* Splitting a line of delimited text into cells, and reading numbers under either decimal mark. */
#ifndef TABLE_FIELDS_H
#define TABLE_FIELDS_H

#include "base/number.h"
#include "table/lines.h"

#include <math.h>

/* Walks one record. A separator of ' ' stands for any run of spaces and tabs. */
typedef struct {
    text_range rest;
    char separator;
    line_reader *more; /* Where a quoted cell continues past its line; or NULL. */
    bool done;         /* The last cell has been taken. */
    bool unclosed;     /* A quote was never closed. */
} field_cursor;

field_cursor fields_start(text_range line, char separator, line_reader *more);

/* Takes the next cell, unquoted and trimmed, into `cell`. False if there is none. */
bool fields_next(field_cursor *self, GString *cell);

/* All the remaining cells. The caller frees the result. */
GStrv fields_rest(field_cursor *self);

/* The cells of a NUL-terminated line. The caller frees the result. */
GStrv fields_split(const char *line, char separator);

/* What one column has shown of its decimal mark. Start with zeros. */
typedef struct {
    char point;  /* '.', ',' or 0 while there were only whole numbers. */
    bool proven; /* Some cell could not have been thousands, as "1,234" could. */
    size_t line; /* Of the first cell with the mark, which `example` holds. */
    char example[12];
} decimal_style;

/* Reads `cell` as a number, or as NaN if it spells a missing value. False for other text, and for
 * a mark other than the column's. */
bool fields_read_number(decimal_style *style, const char *cell, size_t line, double *value);

/* Notes whether `value`, whose text ends at `end`, rules out a thousands separator. */
void fields_note_decimals(decimal_style *style, const char *begin, const char *end, double value);

/* The quick way through a row: takes the next cell if it is a bare number with no mark or the
 * column's known one, and otherwise does nothing. */
static inline bool fields_next_number(field_cursor *self, decimal_style *style, double *value)
{
    const char *begin = self->rest.begin, *end = self->rest.end;
    while (begin < end && *begin == ' ')
        begin++;
    /* No line holds a newline, so that mark reads whole numbers only. */
    char point = style->point && style->point != self->separator ? style->point : '\n';
    const char *next = number_scan(begin, end, point, value);
    if (!next || !isfinite(*value) ||
        (next < end && (*next != self->separator || (*next == ' ' && next + 1 == end))))
        return false;
    if (style->point && !style->proven)
        fields_note_decimals(style, begin, next, *value);
    self->done = next == end;
    self->rest.begin = next + !self->done;
    return true;
}

/* After the last row: refuses a column whose marks may be thousands separators. */
bool fields_check_decimals(const decimal_style *styles, size_t count, char separator,
                           const char *path, GError **error);

#endif

/* Splitting a line of delimited text into cells, and reading numbers under either decimal mark. */
#ifndef TABLE_FIELDS_H
#define TABLE_FIELDS_H

#include "base/number.h"
#include "table/grid.h"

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
    bool words;  /* Set by the caller: the column is not to be read as numbers. */
    size_t line; /* Of the first cell with the mark, which `example` holds. */
    char example[12];
} decimal_style;

/* Reads `cell` as a number, or as NaN if it spells a missing value. False for other text, and for
 * a mark other than the column's. */
bool fields_read_number(decimal_style *style, const char *cell, size_t line, double *value);

/* The quick way through a row: takes some of the next `count` cells, if they are bare numbers with
 * no mark or their column's known one. Returns how many it took, and may spoil the other `values`.
 * The row must be a line_reader's. */
size_t fields_next_numbers(field_cursor *self, decimal_style *styles, double *values, size_t count);

/* The same down a column of a grid, with NaN for every other cell. Returns how many those are. */
size_t fields_column_numbers(const cell_grid *grid, size_t column, decimal_style *style,
                             double *values);

/* After the last row: refuses a column whose marks may be thousands separators. */
bool fields_check_decimals(const decimal_style *styles, size_t count, char separator,
                           const char *path, GError **error);

#endif

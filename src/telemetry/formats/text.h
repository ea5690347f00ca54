/* What the readers of text formats share. */
#ifndef TELEMETRY_FORMATS_TEXT_H
#define TELEMETRY_FORMATS_TEXT_H

#include "table/cell.h"
#include "table/fields.h"
#include "telemetry/formats/format.h"

/* The next line as valid UTF-8, trimmed and without NUL bytes, held in `buffer`. NULL at the end.
 */
char *text_next_line(line_reader *in, GString *buffer);

/* The same for a reader's main loop, which ends once the log has passed a limit. */
char *text_read_line(const telemetry_log *log, line_reader *in, GString *buffer);

/* The cells of a line. One with more than `most` comes back whole, as one cell that fits no row. */
GStrv text_split_most(const char *line, char separator, size_t most);

static inline GStrv text_split(const char *line, char separator)
{
    enum { MOST_CELLS = 4096 };
    return text_split_most(line, separator, MOST_CELLS);
}

/* Reads "11.64 W" or "98%"; `unit` (if not NULL) then points at the rest of `cell`. A spelling of
 * "no value" gives NaN. False, also with NaN, for other text. */
bool text_value(const char *cell, double *value, const char **unit);

/* The index of `name` among `cells`, or -1. */
int text_column(GStrv cells, const char *name);

/* The groups of `regex` in `line`, from 1, with "" for unmatched ones; NULL if it does not match.
 * The caller frees the result. */
GStrv text_capture(const GRegex *regex, const char *line);
GRegex *text_regex(const char *pattern);

/* For tools that print no time: true if `line` is a stamp that the loop around them wrote, such as
 * the output of `date` or "Timestamp | 1737461916.8". The log's last time is then set. */
bool text_stamp_line(telemetry_log *log, const char *line);

/* Adds a reading at the log's last time or, if the log has no clock, as the series' next. */
void text_add(const telemetry_log *log, series *to, double value);

#endif

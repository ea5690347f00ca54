/* Streams the lines of a text file, whichever line ending it has, in bounded memory. */
#ifndef TABLE_LINES_H
#define TABLE_LINES_H

#include "base/error.h"

typedef struct {
    const char *begin, *end;
} text_range;

typedef struct line_reader line_reader;

/* So many bytes on either side of a line may be loaded, though they mean nothing. */
enum { LINE_SLACK = 64 };

/* "-" is standard input. A byte-order mark is skipped. */
line_reader *line_reader_open(const char *path, GError **error);
void line_reader_free(line_reader *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_reader, line_reader_free)

/* A second reader, over the whole lines in the first megabyte, for recognising a layout. It borrows
 * from `self`, which must not have been read yet nor be read while it lives. */
line_reader *line_reader_preview(const line_reader *self);

/* The bytes that are read ahead and not yet handed out: at first, up to a megabyte. */
text_range line_reader_ahead(const line_reader *self);

/* About how many lines are left, erring high, so that arrays can be sized once. */
size_t line_reader_estimate(const line_reader *self);

/* The next line without its ending, valid until the next call. False at the end, or on a failure
 * that line_reader_finish reports. */
bool line_reader_next(line_reader *self, text_range *line);

/* The same, but false where it would have to read from the file, so that earlier lines stay valid.
 */
bool line_reader_next_held(line_reader *self, text_range *line);

const char *line_reader_path(const line_reader *self);
size_t line_reader_number(const line_reader *self);  /* Of the last line handed out. */
bool line_reader_cut_short(const line_reader *self); /* That line has no line ending. */
bool line_reader_finish(const line_reader *self, GError **error);

/* Bad input on the current line. Yields false. */
#define line_reader_fail(self, error, ...)                                                         \
    error_at(error, line_reader_path(self), line_reader_number(self), __VA_ARGS__)

#endif

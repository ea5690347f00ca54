/* Finds the separator and the header of delimited text, past any title rows. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include "base/quantity.h"
#include "table/lines.h"

enum { LAYOUT_MOST_COLUMNS = 100000 };

typedef struct {
    char separator;
    size_t width;
    quantity *columns;  /* Without a header, or where its cell is empty, the name is "". */
    bool *holds_text;   /* In one of the first rows. */
    size_t header_line; /* 0 if there is no header. */
    size_t data_line;   /* The first line after the header and any row of units. */
} layout;

/* Looks at the start of `in`, which must not have been read, and moves it on to the data. */
bool layout_read(layout *self, line_reader *in, GError **error);
void layout_clear(layout *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(layout, layout_clear)

/* True for a line of nothing but blanks, or a comment, that lacks `separator`. */
bool layout_skips(text_range line, char separator);

#endif

/* A batch of lines with their cells located, to be read a column at a time. A column's cells are
 * alike, so the processor predicts the way through them, and their values are neighbours. */
#ifndef TABLE_GRID_H
#define TABLE_GRID_H

#include "table/lines.h"

#include <stdint.h>

enum { GRID_MOST_ROWS = 512 };

typedef struct {
    char separator;
    size_t width, rows, capacity;
    const char *text; /* The first row's, which the lines' reader holds. */
    int32_t *bounds;  /* For each row, the place before each cell and then the line's end. */
    size_t *lines;
} cell_grid;

cell_grid grid_new(size_t width, char separator);
void grid_clear(cell_grid *self);

/* Adds a line from a line_reader to a grid that has room. False, with nothing added, unless it has
 * just `width` cells, is sure not to be empty, and has no separator or line end within quotes. */
bool grid_add(cell_grid *self, text_range line, size_t number);

/* With any blanks and quotes that it has. */
static inline text_range grid_cell(const cell_grid *self, size_t row, size_t column)
{
    const int32_t *bounds = self->bounds + row * (self->width + 1) + column;
    return (text_range){self->text + (bounds[0] + 1), self->text + bounds[1]};
}

#endif

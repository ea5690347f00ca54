#include "table/grid.h"

#include "table/span.h"

enum { BATCH_CELLS = 2560, FEWEST_ROWS = 32 }; /* A batch stays in the nearest cache. */

cell_grid grid_new(size_t width, char separator)
{
    size_t capacity = CLAMP(BATCH_CELLS / width, FEWEST_ROWS, GRID_MOST_ROWS);
    return (cell_grid){separator, width, .capacity = capacity,
                       .bounds = g_new(int32_t, capacity * (width + 1) + SPAN_BYTES + 1),
                       .lines = g_new(size_t, capacity)};
}

void grid_clear(cell_grid *self)
{
    g_free(self->bounds);
    g_free(self->lines);
}

/* Sets the bits that an odd number of `quotes` precede, counting from `before`. */
static uint64_t within_quotes(uint64_t quotes, bool before)
{
    for (int shift = 1; shift < SPAN_BYTES; shift *= 2)
        quotes ^= quotes << shift;
    return before ? ~quotes : quotes;
}

bool grid_add(cell_grid *self, text_range line, size_t number)
{
    if (self->separator == ' ' || line.begin == line.end ||
        !((g_ascii_isgraph(*line.begin) && *line.begin != self->separator) ||
          g_ascii_isalnum(line.end[-1])))
        return false;
    if (!self->rows)
        self->text = line.begin;
    int32_t *next = self->bounds + self->rows * (self->width + 1), *last = next + self->width;
    *next++ = (int32_t)(line.begin - self->text) - 1;
    bool quoted = false;
    for (const char *at = line.begin; at < line.end && next <= last; at += SPAN_BYTES) {
        uint64_t separators = span_find(at, line.end, self->separator);
        uint64_t quotes = span_find(at, line.end, '"');
        if (quotes || quoted) {
            uint64_t within = within_quotes(quotes, quoted);
            if (separators & within)
                return false;
            quoted = within >> (SPAN_BYTES - 1);
        }
        for (; separators; separators &= separators - 1)
            *next++ = (int32_t)(at - self->text) + __builtin_ctzll(separators);
    }
    if (next != last || quoted)
        return false;
    *last = (int32_t)(line.end - self->text);
    self->lines[self->rows++] = number;
    return true;
}

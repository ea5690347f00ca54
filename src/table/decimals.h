/* Reading many cells as numbers, four at a time in vector registers. */
#ifndef TABLE_DECIMALS_H
#define TABLE_DECIMALS_H

#include <stddef.h>
#include <stdint.h>

/* Cells within a line_reader's lines. Cell i lies after the place `bounds[i * stride]` of `text`,
 * and ends at the place in the entry that follows. */
typedef struct {
    const char *text;
    const int32_t *bounds;
    size_t stride, count;
    const char *points; /* Each cell's decimal mark. */
} cell_run;

/* Reads as number_scan does. A cell that is not a finite number after any spaces becomes NaN.
 * Returns how many did. */
size_t decimals_read(const cell_run *cells, double *values);

#endif

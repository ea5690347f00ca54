/* Long arrays of numbers. */
#ifndef TABLE_DOUBLES_H
#define TABLE_DOUBLES_H

#include <stddef.h>

/* As g_renew, and to be freed with g_free; but it asks for huge pages, since faulting small ones
 * in takes as long as parsing the numbers that fill them. */
double *doubles_resize(double *values, size_t count) __attribute__((returns_nonnull));

/* The same, filled with missing values. */
double *doubles_missing(double *values, size_t count);

#endif

/* Long arrays of numbers. */
#ifndef TABLE_DOUBLES_H
#define TABLE_DOUBLES_H

#include "base/error.h"

/* As g_renew, and to be freed with g_free; but it asks for huge pages, since faulting small ones
 * in takes as long as parsing the numbers that fill them. */
double *doubles_resize(double *values, size_t count) __attribute__((returns_nonnull));

/* The same, filled with missing values. */
double *doubles_missing(double *values, size_t count);

bool doubles_all_finite(const double *values, size_t count);

/* Refuses a table of `path` with so many rows and columns, if memory cannot hold it. */
bool doubles_check_room(const char *path, double rows, double columns, GError **error);

#endif

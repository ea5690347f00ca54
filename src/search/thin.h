/* Fewer points for a plot, with the same outline. */
#ifndef SEARCH_THIN_H
#define SEARCH_THIN_H

#include <glib.h>

/* The positions to keep, as rising size_t: about `most` of `count`. From each stretch of
 * neighbours it keeps the lowest and the highest value of each series, and a NaN if there is one,
 * so that peaks and gaps stay. The caller frees the array. */
GArray *thin_keeping_peaks(const double *const *series, size_t series_count, size_t count,
                           size_t most);

#endif

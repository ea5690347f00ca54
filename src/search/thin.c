#include "search/thin.h"

#include <math.h>
#include <stdbool.h>

static void mark_peaks(const double *values, size_t first, size_t end, bool *kept)
{
    size_t lowest = first, highest = first, gap = first;
    for (size_t i = first; i < end; i++) {
        lowest = values[i] < values[lowest] || isnan(values[lowest]) ? i : lowest;
        highest = values[i] > values[highest] || isnan(values[highest]) ? i : highest;
        gap = isnan(values[i]) ? i : gap;
    }
    kept[lowest] = kept[highest] = true;
    kept[gap] |= isnan(values[gap]) != 0;
}

GArray *thin_keeping_peaks(const double *const *series, size_t series_count, size_t count,
                           size_t most)
{
    g_autofree bool *kept = g_new0(bool, count + 1);
    size_t stretches = count <= most ? count : MAX(most / (2 * series_count), 1);
    for (size_t s = 0; s < series_count; s++)
        for (size_t part = 0; part < stretches; part++)
            mark_peaks(series[s], part * count / stretches, (part + 1) * count / stretches, kept);
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        if (kept[i] || i == 0 || i + 1 == count)
            g_array_append_val(positions, i);
    return positions;
}

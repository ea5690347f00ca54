#include "fit/votes.h"

#include <glib.h>
#include <gsl/gsl_statistics_float.h>
#include <math.h>

verdict votes_count(float *votes, size_t count)
{
    if (count == 0)
        return (verdict){NAN, NAN};
    size_t outer = (count + 1) / 4;
    float low = gsl_stats_float_select(votes, 1, count, outer);
    float high = gsl_stats_float_select(votes, 1, count, count - 1 - outer);
    double sum = 0;
    for (size_t v = 0; v < count; v++)
        sum += CLAMP(votes[v], low, high);
    const double normal_width = 1.35; /* Between the quartiles, in standard deviations. */
    return (verdict){sum / (double)count, (high - low) / normal_width};
}

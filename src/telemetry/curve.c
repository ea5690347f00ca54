#include "telemetry/curve.h"

#include <glib.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

static double secant(const double *x, const double *y, size_t i)
{
    return (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
}

/* The slope, at an end, of the parabola through the three nearest points. */
static double parabola_end(double near_width, double far_width, double near, double far)
{
    return ((2 * near_width + far_width) * near - near_width * far) / (near_width + far_width);
}

/* The right side of the equation that makes the two pieces at an end one cubic. */
static double not_a_knot(double near_width, double far_width, double near, double far)
{
    double both = near_width + far_width;
    return ((near_width + 2 * both) * far_width * near + near_width * near_width * far) / both;
}

void curve_spline_slopes(const double *x, const double *y, size_t count, double *slopes)
{
    size_t last = count - 1;
    if (count == 2) {
        slopes[0] = slopes[1] = secant(x, y, 0);
        return;
    }
    if (count == 3) {
        slopes[0] = parabola_end(x[1] - x[0], x[2] - x[1], secant(x, y, 0), secant(x, y, 1));
        slopes[1] = 2 * secant(x, y, 0) - slopes[0];
        slopes[2] = 2 * secant(x, y, 1) - slopes[1];
        return;
    }
    g_autofree double *work = g_new(double, 4 * count);
    double *diagonal = work, *above = work + count, *below = above + count, *right = below + count;
    for (size_t i = 1; i < last; i++) {
        double before = x[i] - x[i - 1], after = x[i + 1] - x[i];
        below[i - 1] = after;
        diagonal[i] = 2 * (before + after);
        above[i] = before;
        right[i] = 3 * (after * secant(x, y, i - 1) + before * secant(x, y, i));
    }
    diagonal[0] = x[2] - x[1];
    above[0] = x[2] - x[0];
    right[0] = not_a_knot(x[1] - x[0], diagonal[0], secant(x, y, 0), secant(x, y, 1));
    diagonal[last] = x[last - 1] - x[last - 2];
    below[last - 1] = x[last] - x[last - 2];
    right[last] = not_a_knot(x[last] - x[last - 1], diagonal[last], secant(x, y, last - 1),
                             secant(x, y, last - 2));
    gsl_vector_view vectors[] = {
        gsl_vector_view_array(diagonal, count), gsl_vector_view_array(above, last),
        gsl_vector_view_array(below, last), gsl_vector_view_array(right, count),
        gsl_vector_view_array(slopes, count)};
    gsl_set_error_handler_off(); /* Its default aborts where steps of absurd sizes cancel. */
    if (gsl_linalg_solve_tridiag(&vectors[0].vector, &vectors[1].vector, &vectors[2].vector,
                                 &vectors[3].vector, &vectors[4].vector) != GSL_SUCCESS)
        gsl_vector_set_all(&vectors[4].vector, NAN);
}

static double monotone_end(double near_width, double far_width, double near, double far)
{
    double slope = parabola_end(near_width, far_width, near, far);
    if (slope * near <= 0)
        return 0;
    return near * far <= 0 && fabs(slope) > 3 * fabs(near) ? 3 * near : slope;
}

/* Fritsch and Butland's weighted harmonic mean, as in MATLAB's and SciPy's pchip. */
void curve_monotone_slopes(const double *x, const double *y, size_t count, double *slopes)
{
    size_t last = count - 1;
    if (count == 2) {
        slopes[0] = slopes[1] = secant(x, y, 0);
        return;
    }
    for (size_t i = 1; i < last; i++) {
        double before = x[i] - x[i - 1], after = x[i + 1] - x[i];
        double in = secant(x, y, i - 1), out = secant(x, y, i);
        slopes[i] = in * out > 0 ? 3 * (before + after) /
                                       ((2 * after + before) / in + (after + 2 * before) / out)
                                 : 0;
    }
    slopes[0] = monotone_end(x[1] - x[0], x[2] - x[1], secant(x, y, 0), secant(x, y, 1));
    slopes[last] = monotone_end(x[last] - x[last - 1], x[last - 1] - x[last - 2],
                                secant(x, y, last - 1), secant(x, y, last - 2));
}

double curve_value(const double *x, const double *y, const double *slopes, double at)
{
    double width = x[1] - x[0], t = (at - x[0]) / width, rise = y[1] - y[0];
    double bend =
        slopes ? (1 - t) * (slopes[0] * width - rise) - t * (slopes[1] * width - rise) : 0;
    return y[0] + t * (rise + (1 - t) * bend);
}

/* Piecewise cubic curves through points. GSL has neither of the two that MATLAB users expect: its
 * spline has natural ends, and its monotone curve is Steffen's. */
#ifndef TELEMETRY_CURVE_H
#define TELEMETRY_CURVE_H

#include <stddef.h>

/* Each finds the slope at each of `count` >= 2 points, whose x rise strictly. */
void curve_spline_slopes(const double *x, const double *y, size_t count, double *slopes);
void curve_monotone_slopes(const double *x, const double *y, size_t count, double *slopes);

/* The value at `at` of the piece from point 0 to point 1. It is straight if `slopes` is NULL. */
double curve_value(const double *x, const double *y, const double *slopes, double at);

#endif

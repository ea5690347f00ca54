/* One axis of a plot: its range, its ticks, and where a value falls on it. */
#ifndef REPORT_AXIS_H
#define REPORT_AXIS_H

#include "report/html.h"

typedef enum {
    AXIS_LINEAR,
    AXIS_WHOLE,     /* Linear, with ticks at whole numbers. */
    AXIS_WIDE,      /* Logarithmic if its values are positive and span over a factor of 8. */
    AXIS_DOUBLINGS, /* Logarithmic, with ticks at powers of two. */
} axis_scale;

enum { AXIS_MOST_TICKS = 24 };

typedef struct {
    phrase label;
    axis_scale scale;
    double low, high;

    /* Set by axis_settle. */
    bool logarithmic;
    double ticks[AXIS_MOST_TICKS];
    size_t tick_count;
} axis;

axis axis_new(phrase label, axis_scale scale);
void axis_include(axis *self, double value); /* Passes over what is not finite. */

/* Widens the range a little, and chooses about `wanted` ticks. */
void axis_settle(axis *self, size_t wanted);

double axis_share(const axis *self, double value); /* From 0 at its start to 1 at its end. */
phrase axis_tick_text(const axis *self, size_t tick);

#endif

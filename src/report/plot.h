/* A plot with two axes, a legend and layers of marks. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/axis.h"
#include "report/svg.h"

/* Widths at which 4, 3, 2 and 1 plots fill a line of the page. */
enum { PLOT_QUARTER = 261, PLOT_THIRD = 352, PLOT_HALF = 534, PLOT_WHOLE = 1080 };

typedef enum {
    MARK_LINE, /* A NaN breaks a line. */
    MARK_THIN_LINE,
    MARK_DASHES,
    MARK_DOTS,
    MARK_BIG_DOTS,
    MARK_BAND,  /* From y to y2 along x. */
    MARK_BOXES, /* From (x, y) to (x2, y2). */
    MARK_RUG,   /* A tick at each x, at the foot of the plot. */
} mark;

typedef struct plot plot;

plot *plot_new(const char *title, axis x, axis y);

/* A plot of horizontal bars, whose rows come from plot_row. */
plot *plot_new_rows(const char *title, axis x);
double plot_row(plot *self, const char *label); /* Adds a row below the others, and gives its y. */

/* Starts a layer, above the earlier ones. With a `name` it is in the legend, unless it is empty. */
void plot_layer(plot *self, mark shape, colour paint, const char *name);
void plot_fade(plot *self, double opacity); /* Of the current layer. */
void plot_point(plot *self, double x, double y);
void plot_span(plot *self, double x, double y, double x2, double y2);
void plot_bar(plot *self, double y, double thickness, double from, double to);

/* Draws the plot and frees it. With rows, `height` is ignored. */
void plot_finish(plot *self, GString *page, int width, int height);

/* Plots between these flow side by side. */
void plots_begin(GString *page);
void plots_end(GString *page);

#endif

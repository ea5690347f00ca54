/* Drawing a figure, in pixels. It carries its light colours, so that it stands alone when saved;
 * the page's style swaps them in dark mode. */
#ifndef REPORT_SVG_H
#define REPORT_SVG_H

#include <glib.h>

/* The series' colours, from BLUE on, are Okabe and Ito's, which colour-blind readers tell apart. */
typedef enum {
    PAPER,
    GRID,
    GREY,
    INK,
    BLUE,
    VERMILION,
    GREEN,
    PURPLE,
    AMBER,
    SKY,
    OLIVE,
    COLOUR_COUNT
} colour;

enum { SERIES_COLOURS = COLOUR_COUNT - BLUE };

static inline colour series_colour(size_t number)
{
    return (colour)(BLUE + number % SERIES_COLOURS);
}

const char *svg_colour(colour which);
void svg_write_dark_style(GString *page);

void svg_open(GString *page, const char *title, int width, int height);
void svg_close(GString *page);

/* `anchor` is "start", "middle" or "end". The text is centred on `y`. */
void svg_text(GString *page, double x, double y, const char *anchor, const char *text);
double svg_text_width(const char *text); /* An estimate. */

void svg_line(GString *page, double x1, double y1, double x2, double y2, colour stroke,
              double width);

/* Appends a path command, such as 'M' or 'L', with its point. */
void svg_point(GString *page, char command, double x, double y);

#endif

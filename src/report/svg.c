#include "report/svg.h"

#include "report/html.h"

#include <math.h>

static const struct {
    const char *light, *dark;
} palette[COLOUR_COUNT] = {
    [PAPER] = {"#ffffff", "#14171c"}, [GRID] = {"#e6e9ed", "#2a3039"},
    [GREY] = {"#939ba5", "#7d8793"},  [INK] = {"#1c2128", "#e6e9ed"},
    [BLUE] = {"#0072b2", "#3d9fdc"},  [VERMILION] = {"#d55e00", "#f5822e"},
    [GREEN] = {"#009e73", "#26bf96"}, [PURPLE] = {"#cc79a7", "#dd93bc"},
    [AMBER] = {"#e69f00", "#f2bb3f"}, [SKY] = {"#56b4e9", "#9dd7f7"},
    [OLIVE] = {"#8c8419", "#c9c04a"},
};

const char *svg_colour(colour which)
{
    return palette[which].light;
}

void svg_write_dark_style(GString *page)
{
    g_string_append(page, "@media screen and (prefers-color-scheme: dark) {\n");
    for (size_t c = 0; c < COLOUR_COUNT; c++)
        g_string_append_printf(
            page, "  [fill=\"%s\"] { fill: %s; } [stroke=\"%s\"] { stroke: %s; }\n",
            palette[c].light, palette[c].dark, palette[c].light, palette[c].dark);
    g_string_append(page, "}\n");
}

void svg_open(GString *page, const char *title, int width, int height)
{
    g_string_append_printf(
        page,
        "\n<figure><svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
        "height=\"%d\" viewBox=\"0 0 %d %d\" fill=\"%s\" font-size=\"12\" "
        "font-family=\"Helvetica, Arial, sans-serif\" role=\"img\" aria-label=\"",
        width, height, width, height, svg_colour(INK));
    html_text(page, title);
    g_string_append(page, "\"><g font-size=\"13\" font-weight=\"bold\">");
    svg_text(page, 2, 12, "start", phrase_cut(title, (size_t)(width / 7.2)).text);
    g_string_append(page, "</g>");
}

void svg_close(GString *page)
{
    g_string_append(page, "</svg></figure>");
}

void svg_text(GString *page, double x, double y, const char *anchor, const char *text)
{
    g_string_append_printf(page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y + 4,
                           anchor);
    html_text(page, text);
    g_string_append(page, "</text>");
}

double svg_text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        width += strchr("fijlrt .,()/", *text) ? 3.8
                 : strchr("mwMW", *text)       ? 10
                 : g_ascii_isupper(*text)      ? 8.4
                 : *text & 0x80                ? 4
                                               : 6.7;
    return width;
}

void svg_line(GString *page, double x1, double y1, double x2, double y2, colour stroke,
              double width)
{
    g_string_append(page, "<path d=\"");
    svg_point(page, 'M', x1, y1);
    svg_point(page, 'L', x2, y2);
    g_string_append_printf(page, "\" stroke=\"%s\" stroke-width=\"%.2g\"/>", svg_colour(stroke),
                           width);
}

/* A page has up to 100,000 of these, for which printf would take most of its time. */
static char *prepend_tenths(char *end, double pixels)
{
    long tenths = lround(10 * fmin(fmax(pixels, 0), 1e5));
    if (tenths % 10) {
        *--end = (char)('0' + tenths % 10);
        *--end = '.';
    }
    long whole = tenths / 10;
    do
        *--end = (char)('0' + whole % 10);
    while (whole /= 10);
    return end;
}

void svg_point(GString *page, char command, double x, double y)
{
    char text[24], *end = text + sizeof text, *start = prepend_tenths(end, y);
    *--start = ' ';
    start = prepend_tenths(start, x);
    *--start = command;
    g_string_append_len(page, start, end - start);
}

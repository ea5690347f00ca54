#include "report/plot.h"

#include <math.h>

enum { TITLE_HEIGHT = 24, LEGEND_LINE = 17, FOOT = 42, RIGHT = 14, ROW_HEIGHT = 21, SWATCH = 18 };

typedef struct {
    double x, y, x2, y2;
} span;

typedef struct {
    mark shape;
    colour paint;
    double opacity;
    phrase name;
    size_t first, count;
} layer;

struct plot {
    char *title;
    axis x, y;
    GArray *layers, *spans;
    GArray *rows; /* Of phrases; NULL unless the plot has rows. */
    double left, right, top, bottom;
};

static const struct {
    const char *attributes;
    double opacity;
    bool filled;
} styles[] = {
    [MARK_LINE] = {"stroke-width=\"1.8\" stroke-linejoin=\"round\" stroke-linecap=\"round\"", 1},
    [MARK_THIN_LINE] = {"stroke-linejoin=\"round\" stroke-linecap=\"round\"", 1},
    [MARK_DASHES] = {"stroke-width=\"1.2\" stroke-dasharray=\"5 4\"", 1},
    [MARK_DOTS] = {"stroke-width=\"3\" stroke-linecap=\"round\"", 0.7},
    [MARK_BIG_DOTS] = {"stroke-width=\"8\" stroke-linecap=\"round\"", 1},
    [MARK_BAND] = {"", 0.22, true},
    [MARK_BOXES] = {"", 1, true},
    [MARK_RUG] = {"", 0.7},
};

plot *plot_new(const char *title, axis x, axis y)
{
    plot self = {g_strdup(title), x, y, .layers = g_array_new(FALSE, FALSE, sizeof(layer)),
                 .spans = g_array_new(FALSE, FALSE, sizeof(span))};
    return g_memdup2(&self, sizeof self);
}

plot *plot_new_rows(const char *title, axis x)
{
    plot *self = plot_new(title, x, (axis){0});
    self->rows = g_array_new(FALSE, FALSE, sizeof(phrase));
    return self;
}

double plot_row(plot *self, const char *label)
{
    phrase cut = phrase_cut(label, 30);
    g_array_append_val(self->rows, cut);
    return 1 - (double)self->rows->len;
}

void plot_layer(plot *self, mark shape, colour paint, const char *name)
{
    layer added = {shape, paint, styles[shape].opacity, phrase_cut(name, 36), self->spans->len, 0};
    g_array_append_val(self->layers, added);
}

static layer *current_layer(const plot *self)
{
    return &g_array_index(self->layers, layer, self->layers->len - 1);
}

void plot_fade(plot *self, double opacity)
{
    current_layer(self)->opacity = opacity;
}

void plot_span(plot *self, double x, double y, double x2, double y2)
{
    g_array_append_vals(self->spans, &(span){x, y, x2, y2}, 1);
    current_layer(self)->count++;
    axis_include(&self->x, x);
    axis_include(&self->x, x2);
    if (current_layer(self)->shape != MARK_RUG) {
        axis_include(&self->y, y);
        axis_include(&self->y, y2);
    }
}

void plot_point(plot *self, double x, double y)
{
    plot_span(self, x, y, x, y);
}

void plot_bar(plot *self, double y, double thickness, double from, double to)
{
    plot_span(self, from, y - thickness / 2, to, y + thickness / 2);
}

static double pixel_x(const plot *self, double x)
{
    return self->left + axis_share(&self->x, x) * (self->right - self->left);
}

static double pixel_y(const plot *self, double y)
{
    return self->bottom - axis_share(&self->y, y) * (self->bottom - self->top);
}

static void open_path(GString *page, const layer *drawn)
{
    g_string_append_printf(page, "<path %s=\"%s\" opacity=\"%.2f\" %s d=\"",
                           styles[drawn->shape].filled ? "fill" : "fill=\"none\" stroke",
                           svg_colour(drawn->paint), drawn->opacity,
                           styles[drawn->shape].attributes);
}

static void trace_box(GString *page, double x, double y, double x2, double y2)
{
    svg_point(page, 'M', x, y);
    svg_point(page, 'L', x2, y);
    svg_point(page, 'L', x2, y2);
    svg_point(page, 'L', x, y2);
}

static bool is_dotted(mark shape)
{
    return shape == MARK_DOTS || shape == MARK_BIG_DOTS;
}

/* Draws spans that are all finite. */
static void trace_run(GString *page, const plot *self, mark shape, const span *first,
                      const span *end)
{
    for (const span *each = first; each < end; each++) {
        double x = pixel_x(self, each->x), y = pixel_y(self, each->y);
        if (shape == MARK_BOXES) {
            trace_box(page, x, y, pixel_x(self, each->x2), pixel_y(self, each->y2));
        } else if (shape == MARK_RUG) {
            svg_point(page, 'M', x, self->bottom);
            g_string_append(page, "v-6");
        } else {
            svg_point(page, each == first || is_dotted(shape) ? 'M' : 'L', x, y);
            if (is_dotted(shape) || end - first == 1)
                g_string_append(page, "h0");
        }
    }
    for (const span *each = end; shape == MARK_BAND && each > first; each--)
        svg_point(page, 'L', pixel_x(self, each[-1].x), pixel_y(self, each[-1].y2));
}

static void draw_layer(GString *page, const plot *self, const layer *drawn)
{
    const span *first = &g_array_index(self->spans, span, drawn->first),
               *end = first + drawn->count;
    open_path(page, drawn);
    for (const span *each = first; each < end; each++)
        if (!isfinite(each->x) || !isfinite(each->y) || !isfinite(each->x2) ||
            !isfinite(each->y2)) {
            trace_run(page, self, drawn->shape, first, each);
            first = each + 1;
        }
    trace_run(page, self, drawn->shape, first, end);
    g_string_append(page, "\"/>");
}

/* Returns where it ends, from the top. */
static double draw_legend(GString *page, const plot *self, int width)
{
    double x = width, y = TITLE_HEIGHT - LEGEND_LINE / 2.0;
    for (guint l = 0; l < self->layers->len; l++) {
        const layer *each = &g_array_index(self->layers, layer, l);
        if (!*each->name.text || !each->count)
            continue;
        double room = SWATCH + 5 + svg_text_width(each->name.text);
        if (x + room > width) {
            x = 3;
            y += LEGEND_LINE;
        }
        open_path(page, each);
        if (styles[each->shape].filled) {
            trace_box(page, x + 3, y - 5, x + SWATCH, y + 5);
        } else {
            svg_point(page, 'M', is_dotted(each->shape) ? x + SWATCH - 5 : x, y);
            g_string_append_printf(page, "h%d", is_dotted(each->shape) ? 0 : SWATCH);
        }
        g_string_append(page, "\"/>");
        svg_text(page, x + SWATCH + 5, y, "start", each->name.text);
        x += room + 12;
    }
    return y + LEGEND_LINE / 2.0 + 6;
}

static phrase y_label(const plot *self, size_t number)
{
    return self->rows ? g_array_index(self->rows, phrase, number)
                      : axis_tick_text(&self->y, number);
}

static void draw_y_axis(GString *page, plot *self)
{
    size_t count = self->rows ? self->rows->len : self->y.tick_count;
    double widest = self->rows ? 0 : svg_text_width("000");
    for (size_t t = 0; t < count; t++)
        widest = MAX(widest, svg_text_width(y_label(self, t).text));
    self->left = widest + (self->rows ? 12 : 30);
    for (size_t t = 0; t < count; t++) {
        double y = pixel_y(self, self->rows ? -(double)t : self->y.ticks[t]);
        if (!self->rows)
            svg_line(page, self->left, y, self->right, y, GRID, 1);
        svg_text(page, self->left - 6, y, "end", y_label(self, t).text);
    }
    g_string_append(page, "<g transform=\"rotate(-90)\">");
    svg_text(page, -(self->top + self->bottom) / 2, 8, "middle", self->y.label.text);
    g_string_append(page, "</g>");
}

static void draw_x_axis(GString *page, plot *self)
{
    axis_settle(&self->x, (size_t)CLAMP((self->right - self->left) / 62, 3, 10));
    for (size_t t = 0; t < self->x.tick_count; t++) {
        double x = pixel_x(self, self->x.ticks[t]);
        if (self->rows)
            svg_line(page, x, self->top, x, self->bottom, self->x.ticks[t] ? GRID : GREY, 1);
        svg_line(page, x, self->bottom, x, self->bottom + 4, GREY, 1);
        svg_text(page, x, self->bottom + 13, "middle", axis_tick_text(&self->x, t).text);
    }
    svg_text(page, (self->left + self->right) / 2, self->bottom + 31, "middle", self->x.label.text);
}

void plot_finish(plot *self, GString *page, int width, int height)
{
    g_autoptr(GString) legend = g_string_new(NULL);
    self->top = draw_legend(legend, self, width);
    self->right = width - RIGHT;
    if (self->rows) {
        height = (int)self->top + ROW_HEIGHT * (int)self->rows->len + FOOT + 4;
        self->y.low = 0.4 - self->rows->len;
        self->y.high = 0.6;
    } else {
        axis_settle(&self->y, (size_t)CLAMP((height - self->top - FOOT) / 28, 3, 8));
    }
    self->bottom = height - FOOT;
    svg_open(page, self->title, width, height);
    g_string_append(page, legend->str);
    draw_y_axis(page, self);
    draw_x_axis(page, self);
    for (guint l = 0; l < self->layers->len; l++)
        if (g_array_index(self->layers, layer, l).count)
            draw_layer(page, self, &g_array_index(self->layers, layer, l));
    svg_line(page, self->left, self->bottom, self->right, self->bottom, GREY, 1);
    if (!self->rows)
        svg_line(page, self->left, self->top, self->left, self->bottom, GREY, 1);
    svg_close(page);

    g_clear_pointer(&self->rows, g_array_unref);
    g_array_unref(self->spans);
    g_array_unref(self->layers);
    g_free(self->title);
    g_free(self);
}

void plots_begin(GString *page)
{
    g_string_append(page, "<div class=\"plots\">");
}

void plots_end(GString *page)
{
    g_string_append(page, "</div>");
}

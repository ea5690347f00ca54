/* Where the model is right and wrong: over time, over its range, and by workload. */
#include "report/sections.h"

enum { SPARSE_POINTS = 120, MOST_TABLE_ROWS = 300 };

static const double interval_level = 0.9;

static void add_series(plot *drawn, const json_t *source, const char *x_key, const char *y_key)
{
    const json_t *x = json_object_get(source, x_key), *y = json_object_get(source, y_key);
    for (size_t i = 0; i < json_array_size(x); i++)
        plot_point(drawn, json_get_item(x, i), json_get_item(y, i));
}

static void draw_trace(GString *page, const fit_stage *stage, const char *name, const json_t *trace,
                       int width)
{
    const json_t *x = json_object_get(trace, "x"), *predicted = json_object_get(trace, "predicted");
    g_autofree char *title =
        g_strdup_printf("%s: RMSE %s", phrase_cut(name, 28).text,
                        phrase_number(json_get_number(trace, "rmse"), stage->unit).text);
    phrase x_label = phrase_label(json_get_text(trace, "axis"), json_get_text(trace, "unit"));
    plot *drawn = plot_new(title, axis_new(x_label, AXIS_LINEAR),
                           axis_new(phrase_label(stage->target, stage->unit), AXIS_LINEAR));
    const model *predictor = stage->run->model;
    plot_layer(drawn, MARK_BAND, VERMILION, "90% interval");
    for (size_t i = 0; predictor->spread.known && i < json_array_size(x); i++) {
        double centre = json_get_item(predicted, i);
        double half = model_half_width(predictor, centre, interval_level);
        plot_span(drawn, json_get_item(x, i), centre - half, json_get_item(x, i), centre + half);
    }
    mark line = json_array_size(x) == 1               ? MARK_BIG_DOTS
                : json_array_size(x) <= SPARSE_POINTS ? MARK_LINE
                                                      : MARK_THIN_LINE;
    plot_layer(drawn, line, INK, "measured");
    add_series(drawn, trace, "x", "measured");
    plot_layer(drawn, line, VERMILION, "predicted");
    add_series(drawn, trace, "x", "predicted");
    plot_finish(drawn, page, width, 230);
}

static bool is_held_out(const json_t *panel)
{
    return json_is_true(json_object_get(panel, "held_out"));
}

static void draw_side(GString *page, const fit_stage *stage, bool held_out)
{
    const json_t *panels = json_object_get(stage->plots, "panels");
    size_t count = 0;
    for (size_t p = 0; p < json_array_size(panels); p++)
        count += is_held_out(json_array_get(panels, p)) == held_out;
    if (count == 0)
        return;
    html_element(page, "h3", held_out ? "Held out" : "Training");
    plots_begin(page);
    for (size_t p = 0; p < json_array_size(panels); p++)
        if (is_held_out(json_array_get(panels, p)) == held_out)
            draw_trace(page, stage, json_get_text(json_array_get(panels, p), "name"),
                       json_array_get(json_object_get(stage->plots, "traces"), p),
                       count == 1                 ? PLOT_WHOLE
                       : count == 2 || count == 4 ? PLOT_HALF
                                                  : PLOT_THIRD);
    plots_end(page);
}

void show_traces(GString *page, const fit_stage *stage)
{
    html_section(
        page, "Measured and predicted",
        "Each workload, from the largest error. Long ones are thinned, with their peaks kept.");
    draw_side(page, stage, true);
    draw_side(page, stage, false);
}

static const struct {
    const char *key, *name;
    colour paint;
} sides[] = {{"training", "training", GREY}, {"held_out", "held out", BLUE}};

/* The prediction against the measurement, or with `as_residual` its miss against the prediction. */
static void draw_cloud(GString *page, const fit_stage *stage, const json_t *residuals,
                       bool as_residual)
{
    axis across =
        axis_new(phrase_label(as_residual ? "predicted" : "measured", stage->unit), AXIS_LINEAR);
    plot *drawn = plot_new(
        as_residual ? "Residual against prediction" : "Prediction against measurement", across,
        axis_new(phrase_label(as_residual ? "predicted − measured" : "predicted", stage->unit),
                 AXIS_LINEAR));
    for (size_t s = 0; s < G_N_ELEMENTS(sides); s++) {
        const json_t *side = json_object_get(residuals, sides[s].key);
        const json_t *measured = json_object_get(side, "measured");
        plot_layer(drawn, MARK_DOTS, sides[s].paint, sides[s].name);
        for (size_t i = 0; i < json_array_size(measured); i++) {
            double truth = json_get_item(measured, i);
            double guess = json_get_item(json_object_get(side, "predicted"), i);
            plot_point(drawn, as_residual ? guess : truth, as_residual ? guess - truth : guess);
            axis_include(&across, as_residual ? guess : truth);
        }
    }
    plot_layer(drawn, MARK_DASHES, INK, "no error");
    plot_point(drawn, across.low, as_residual ? 0 : across.low);
    plot_point(drawn, across.high, as_residual ? 0 : across.high);
    plot_finish(drawn, page, PLOT_THIRD, 310);
}

static void draw_histogram(GString *page, const fit_stage *stage, const json_t *residuals)
{
    plot *drawn = plot_new("Distribution of residuals",
                           axis_new(phrase_label("predicted − measured", stage->unit), AXIS_LINEAR),
                           axis_new(phrase_label("share of rows", "%"), AXIS_LINEAR));
    double reach = json_get_number(residuals, "reach");
    for (size_t s = 0; s < G_N_ELEMENTS(sides); s++) {
        const json_t *counts = json_object_get(json_object_get(residuals, sides[s].key), "counts");
        size_t bins = json_array_size(counts);
        double total = 0, width = 2 * reach / (double)bins;
        for (size_t b = 0; b < bins; b++)
            total += json_get_item(counts, b);
        plot_layer(drawn, MARK_BOXES, sides[s].paint, sides[s].name);
        plot_fade(drawn, 0.6);
        for (size_t b = 0; b < bins; b++)
            plot_span(drawn, (double)b * width - reach, 0, (double)(b + 1) * width - reach,
                      100 * json_get_item(counts, b) / total);
    }
    plot_finish(drawn, page, PLOT_THIRD, 310);
}

void show_residuals(GString *page, const fit_stage *stage)
{
    const json_t *residuals = json_object_get(stage->plots, "residuals");
    html_section(
        page, "Residuals",
        "The dots are evenly spaced rows and the largest misses. The histogram counts every "
        "row, and its end bars hold all that lies beyond them.");
    plots_begin(page);
    draw_cloud(page, stage, residuals, false);
    draw_cloud(page, stage, residuals, true);
    draw_histogram(page, stage, residuals);
    plots_end(page);
}

static json_t *by_workload(const fit_stage *stage, const char *whose, size_t side)
{
    json_t *errors = json_object_get(json_object_get(stage->facts, whose), sides[side].key);
    return json_object_get(errors, "workloads");
}

static void draw_workload_errors(GString *page, const fit_stage *stage, size_t side)
{
    const json_t *own = by_workload(stage, "errors", side);
    if (json_object_size(own) == 0)
        return;
    plot *drawn = plot_new_rows(side ? "Held-out workloads" : "Training workloads",
                                axis_new(phrase_label("RMSE", stage->unit), AXIS_LINEAR));
    const json_t *panels = json_object_get(stage->plots, "panels");
    for (int linear = 0; linear <= 1; linear++) {
        const json_t *shown = linear ? by_workload(stage, "linear_errors", side) : own;
        plot_layer(drawn, MARK_BOXES, linear ? AMBER : BLUE,
                   linear ? "linear model" : "this model");
        for (size_t p = 0, row = 0; p < json_array_size(panels); p++) {
            const char *name = json_get_text(json_array_get(panels, p), "name");
            if (is_held_out(json_array_get(panels, p)) != side || !json_object_get(own, name))
                continue;
            if (!linear)
                plot_row(drawn, name);
            plot_bar(drawn, (linear ? -0.2 : 0.2) - (double)row++, 0.38, 0,
                     json_get_number(json_object_get(shown, name), "rmse"));
        }
    }
    plot_finish(drawn, page, PLOT_HALF, 0);
}

static void list_workload_errors(GString *page, const fit_stage *stage)
{
    g_string_append(page, "<details><summary>As a table</summary>");
    html_table(page, (const char *[]){"workload", "used for", "rows",
                                      phrase_label("RMSE", stage->unit).text,
                                      phrase_label("MAE", stage->unit).text, "MAPE (%)",
                                      phrase_label("largest error", stage->unit).text, NULL});
    size_t listed = 0;
    for (size_t side = G_N_ELEMENTS(sides); side-- > 0;) {
        const char *name;
        json_t *errors;
        json_object_foreach(by_workload(stage, "errors", side), name, errors)
        {
            if (listed++ >= MOST_TABLE_ROWS)
                continue;
            g_string_append(page, "<tr>");
            html_element(page, "td", "%s", name);
            html_element(page, "td", "%s", side ? "testing" : "training");
            for (const char *const *key =
                     (const char *[]){"rows", "rmse", "mae", "mape", "max_error", NULL};
                 *key; key++)
                html_number_cell(page, json_get_number(errors, *key));
        }
    }
    g_string_append(page, "</table>");
    if (listed > MOST_TABLE_ROWS)
        html_element(page, "p", "summary.json has the other %zu.", listed - MOST_TABLE_ROWS);
    g_string_append(page, "</details>");
}

void show_workload_errors(GString *page, const fit_stage *stage)
{
    if (json_object_size(by_workload(stage, "errors", 0)) == 0)
        return;
    html_section(page, "Error by workload", "From the largest, beside the linear model's.");
    plots_begin(page);
    draw_workload_errors(page, stage, 1);
    draw_workload_errors(page, stage, 0);
    plots_end(page);
    list_workload_errors(page, stage);
}

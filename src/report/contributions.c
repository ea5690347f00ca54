/* What the prediction is made of: its terms, its devices and its inputs. */
#include "report/sections.h"

#include "search/records.h"

enum { MOST_STACKS = 24, MOST_RANKED_INPUTS = 24 };

static int by_mean_size(gconstpointer left, gconstpointer right)
{
    double a = fabs(json_get_number(*(json_t *const *)left, "mean"));
    double b = fabs(json_get_number(*(json_t *const *)right, "mean"));
    return (a < b) - (a > b);
}

/* Borrows the objects. */
static GPtrArray *ranked_shares(const fit_stage *stage, const char *key)
{
    const json_t *listed = json_object_get(stage->plots, key);
    GPtrArray *shares = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(listed); i++)
        g_ptr_array_add(shares, json_array_get(listed, i));
    g_ptr_array_sort(shares, by_mean_size);
    return shares;
}

static colour share_colour(size_t rank)
{
    return rank < SERIES_COLOURS ? series_colour(rank) : GREY;
}

static phrase term_name(const GPtrArray *terms, size_t rank)
{
    phrase name;
    g_snprintf(name.text, sizeof name.text, "%zu: %s", rank + 1,
               phrase_cut(json_get_text(terms->pdata[rank], "name"), 26).text);
    return name;
}

/* A bar for each workload, made of the mean of each share. Negative ones grow to the left. */
static void draw_stacks(GString *page, const fit_stage *stage, const GPtrArray *shares, bool named)
{
    const json_t *panels = json_object_get(stage->plots, "panels");
    size_t rows = MIN(json_array_size(panels), MOST_STACKS);
    g_autofree char *title = g_strdup_printf(
        rows < json_array_size(panels) ? "%s, by workload (the first %zu)" : "%s, by workload",
        named ? "Devices" : "Terms", rows);
    plot *drawn =
        plot_new_rows(title, axis_new(phrase_label("mean prediction", stage->unit), AXIS_LINEAR));
    for (size_t p = 0; p < rows; p++)
        plot_row(drawn, json_get_text(json_array_get(panels, p), "name"));
    double ends[MOST_STACKS][2] = {{0}};
    for (guint s = 0; s < shares->len; s++) {
        phrase name =
            named ? phrase_cut(json_get_text(shares->pdata[s], "name"), 24) : term_name(shares, s);
        if (s <= SERIES_COLOURS)
            plot_layer(drawn, MARK_BOXES, share_colour(s),
                       s < SERIES_COLOURS ? name.text : "the others");
        for (size_t p = 0; p < rows; p++) {
            double mean = json_get_item(json_object_get(shares->pdata[s], "means"), p);
            double *end = &ends[p][mean < 0];
            plot_bar(drawn, -(double)p, 0.7, *end, *end + mean);
            *end += mean;
        }
    }
    plot_finish(drawn, page, PLOT_HALF, 0);
}

static void draw_term_ranges(GString *page, const fit_stage *stage, const GPtrArray *terms)
{
    plot *drawn = plot_new_rows("Terms, over all workloads",
                                axis_new(phrase_label("contribution", stage->unit), AXIS_LINEAR));
    for (guint t = 0; t < terms->len; t++) {
        plot_layer(drawn, MARK_BOXES, share_colour(t), t ? NULL : "mean");
        plot_bar(drawn, plot_row(drawn, term_name(terms, t).text), 0.7, 0,
                 json_get_number(terms->pdata[t], "mean"));
    }
    plot_layer(drawn, MARK_THIN_LINE, INK, "range");
    for (guint t = 0; t < terms->len; t++) {
        plot_point(drawn, json_get_number(terms->pdata[t], "min"), -(double)t);
        plot_point(drawn, json_get_number(terms->pdata[t], "max"), -(double)t);
        plot_point(drawn, NAN, NAN);
    }
    plot_finish(drawn, page, PLOT_HALF, 0);
}

static void list_terms(GString *page, const fit_stage *stage, const GPtrArray *terms)
{
    html_table(page, (const char *[]){"term", "", phrase_label("mean", stage->unit).text, "least",
                                      "most", NULL});
    for (guint t = 0; t < terms->len; t++) {
        g_string_append_printf(page, "<tr><td>%u</td><td class=\"math\">", t + 1);
        show_expression(page, stage, json_get_text(terms->pdata[t], "formula"));
        g_string_append(page, "</td>");
        for (const char *const *key = (const char *[]){"mean", "min", "max", NULL}; *key; key++)
            html_number_cell(page, json_get_number(terms->pdata[t], *key));
    }
    g_string_append(page, "</table>");
}

void show_terms(GString *page, const fit_stage *stage)
{
    g_autoptr(GPtrArray) terms = ranked_shares(stage, "terms");
    g_autoptr(GPtrArray) parts = ranked_shares(stage, "parts");
    if (terms->len < 2 && parts->len == 0)
        return;
    html_section(
        page, "What contributes",
        parts->len
            ? "The terms add up to the prediction. A device's power is its own stage's prediction."
            : "The terms add up to the prediction.");
    if (terms->len > 1)
        list_terms(page, stage, terms);
    plots_begin(page);
    if (parts->len)
        draw_stacks(page, stage, parts, true);
    if (terms->len > 1) {
        draw_stacks(page, stage, terms, false);
        draw_term_ranges(page, stage, terms);
    }
    plots_end(page);
}

static void draw_ranking(GString *page, const GPtrArray *inputs, const char *title, phrase label,
                         const char *key, double factor)
{
    plot *drawn = plot_new_rows(title, axis_new(label, AXIS_LINEAR));
    plot_layer(drawn, MARK_BOXES, BLUE, NULL);
    for (guint i = 0; i < MIN(inputs->len, MOST_RANKED_INPUTS); i++)
        plot_bar(drawn, plot_row(drawn, json_get_text(inputs->pdata[i], "name")), 0.7, 0,
                 factor * json_get_number(inputs->pdata[i], key));
    plot_finish(drawn, page, PLOT_HALF, 0);
}

static void draw_curve(GString *page, const char *name, const json_t *curve, axis response)
{
    const json_t *means = json_object_get(curve, "means"), *seen = json_object_get(curve, "seen");
    double low = json_get_number(curve, "min"), high = json_get_number(curve, "max");
    plot *drawn = plot_new(
        name, axis_new(phrase_label(name, json_get_text(curve, "unit")), AXIS_LINEAR), response);
    plot_layer(drawn, MARK_RUG, GREY, NULL);
    for (size_t i = 0; i < json_array_size(seen); i++)
        plot_point(drawn, json_get_item(seen, i), 0);
    plot_layer(drawn, MARK_LINE, BLUE, NULL);
    for (size_t p = 0; p < json_array_size(means); p++)
        plot_point(drawn, low + (high - low) * (double)p / (double)(json_array_size(means) - 1),
                   json_get_item(means, p));
    plot_finish(drawn, page, PLOT_QUARTER, 200);
}

/* On one scale, so that their slopes compare. */
static void draw_curves(GString *page, const fit_stage *stage, const GPtrArray *inputs)
{
    const json_t *curves = json_object_get(stage->plots, "curves");
    axis response = axis_new(phrase_label(stage->target, stage->unit), AXIS_LINEAR);
    for (int drawing = 0; drawing <= 1; drawing++)
        for (guint i = 0; i < MIN(inputs->len, PLOTS_MOST_CURVES); i++) {
            const char *name = json_get_text(inputs->pdata[i], "name");
            const json_t *curve = json_object_get(curves, name),
                         *means = json_object_get(curve, "means");
            for (size_t p = 0; p < json_array_size(means); p++)
                axis_include(&response, json_get_item(means, p));
            if (drawing && curve)
                draw_curve(page, name, curve, response);
        }
}

void show_inputs(GString *page, const fit_stage *stage)
{
    g_autoptr(GPtrArray) inputs = records_used_inputs(stage->facts);
    if (inputs->len == 0)
        return;
    html_section(
        page, "Inputs",
        "A response curve is the mean prediction over training rows as one input sweeps its "
        "range and the others stay as they were. The ticks mark values that occur.");
    plots_begin(page);
    draw_ranking(page, inputs, "Importance", phrase_label("error added when shuffled", stage->unit),
                 "importance", 1);
    draw_ranking(page, inputs, "Agreement", phrase_label("finalists that use the input", "%"),
                 "agreement", 100);
    draw_curves(page, stage, inputs);
    plots_end(page);
}

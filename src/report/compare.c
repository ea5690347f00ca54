/* Several searches side by side. */
#include "report/sections.h"

enum { MOST_FORMULAS = 16 };

static bool same_keys(json_t *left, json_t *right)
{
    const char *key;
    json_t *value;
    json_object_foreach(left, key, value) if (!json_object_get(right, key)) return false;
    return json_object_size(left) == json_object_size(right);
}

static bool tested_alike(const fit_stage *a, const fit_stage *b)
{
    return a->has_held_out == b->has_held_out &&
           json_get_number(a->errors, "rows") == json_get_number(b->errors, "rows") &&
           same_keys(json_object_get(a->errors, "workloads"),
                     json_object_get(b->errors, "workloads"));
}

static void list_runs(GString *page, const GPtrArray *runs)
{
    html_table(page,
               (const char *[]){"search", "target", "method", "measured on", "RMSE", "linear RMSE",
                                "MAE", "MAPE (%)", "R²", "size", "time (s)", NULL});
    fit_stage first = fit_run_last_stage(runs->pdata[0]);
    bool alike = true;
    for (guint r = 0; r < runs->len; r++) {
        fit_stage stage = fit_run_last_stage(runs->pdata[r]);
        alike &= tested_alike(&first, &stage);
        g_string_append(page, "<tr>");
        html_element(page, "td", "%s", stage.run->folder);
        html_element(page, "td", "%s", phrase_label(stage.target, stage.unit).text);
        html_element(page, "td", "%s", stage.method);
        html_element(page, "td", "%.0f %s rows", json_get_number(stage.errors, "rows"),
                     stage.has_held_out ? "held-out" : "training");
        html_number_cell(page, json_get_number(stage.errors, "rmse"));
        html_number_cell(page, json_get_number(stage.linear_errors, "rmse"));
        for (const char *const *key = (const char *[]){"mae", "mape", "r2", NULL}; *key; key++)
            html_number_cell(page, json_get_number(stage.errors, *key));
        html_number_cell(page, json_get_number(stage.facts, "nodes"));
        html_number_cell(page,
                         json_get_number(json_object_get(stage.facts, "timings"), "searching_s"));
    }
    g_string_append(page, "</table>");
    if (!alike)
        html_element(page, "p", "These errors were not all measured on the same rows.");
}

/* `runs` share a target. */
static void draw_runs(GString *page, const GPtrArray *runs)
{
    fit_stage first = fit_run_last_stage(runs->pdata[0]);
    g_autofree char *title = g_strdup_printf("Error in %s", first.target);
    plot *errors = plot_new_rows(title, axis_new(phrase_label("RMSE", first.unit), AXIS_LINEAR));
    plot *front = front_plot_new(&first), *convergence = convergence_plot_new(&first);
    for (guint r = 0; r < runs->len; r++) {
        fit_stage stage = fit_run_last_stage(runs->pdata[r]);
        const char *name = runs->len <= SERIES_COLOURS ? stage.run->folder : NULL;
        colour paint = name ? series_colour(r) : BLUE;
        plot_layer(errors, MARK_BOXES, paint, NULL);
        plot_bar(errors, plot_row(errors, stage.run->folder), 0.7, 0,
                 json_get_number(stage.errors, "rmse"));
        plot_layer(errors, MARK_BIG_DOTS, INK, r ? NULL : "linear model");
        plot_point(errors, json_get_number(stage.linear_errors, "rmse"), -(double)r);
        front_plot_add(front, stage.run, paint, name);
        plot_layer(convergence, MARK_LINE, paint, name);
        convergence_plot_add_best(convergence, &stage);
    }
    plots_begin(page);
    plot_finish(errors, page, PLOT_WHOLE, 0);
    plot_finish(front, page, PLOT_HALF, 320);
    plot_finish(convergence, page, PLOT_HALF, 320);
    plots_end(page);
}

static gboolean share_target(gconstpointer left, gconstpointer right)
{
    const quantity *a = &((const fit_run *)left)->model->target,
                   *b = &((const fit_run *)right)->model->target;
    return g_str_equal(a->name, b->name) && g_strcmp0(a->unit, b->unit) == 0;
}

static gboolean share_formula(gconstpointer left, gconstpointer right)
{
    return json_equal(json_object_get(((const fit_run *)left)->summary, "formula"),
                      json_object_get(((const fit_run *)right)->summary, "formula"));
}

/* The runs that are like run `number`; or NULL if an earlier one is. */
static GPtrArray *find_group(const GPtrArray *runs, guint number, GEqualFunc alike)
{
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    for (guint r = 0; r < runs->len; r++)
        if (alike(runs->pdata[r], runs->pdata[number]))
            g_ptr_array_add(group, runs->pdata[r]);
    return group->pdata[0] == runs->pdata[number] ? g_steal_pointer(&group) : NULL;
}

void show_comparison(GString *page, const GPtrArray *runs)
{
    html_section(page, "Accuracy", "Each folder's own report has the details.");
    list_runs(page, runs);
    for (guint r = 0; r < runs->len; r++) {
        g_autoptr(GPtrArray) group = find_group(runs, r, share_target);
        if (group)
            draw_runs(page, group);
    }
    html_element(page, "h2", "Formulas");
    for (guint r = 0, shown = 0; r < runs->len && shown < MOST_FORMULAS; r++) {
        g_autoptr(GPtrArray) group = find_group(runs, r, share_formula);
        if (!group)
            continue;
        g_autoptr(GString) folders = g_string_new(NULL);
        for (guint m = 0; m < group->len; m++)
            g_string_append_printf(folders, "%s%s", m ? ", " : "",
                                   ((fit_run *)group->pdata[m])->folder);
        html_element(page, "h3", "%s", folders->str);
        show_formula(page, ((fit_run *)runs->pdata[r])->model);
        shown++;
    }
}

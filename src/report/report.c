#include "report/report.h"

#include "report/sections.h"

/* The plots of more stages than this would take the page past 3 MB. */
enum { MOST_DRAWN_STAGES = 4 };

static void show_earlier_stage(GString *page, const fit_stage *stage)
{
    html_element(page, "h2", "Stage %zu: %s", stage->number + 1, stage->target);
    show_scores(page, stage);
    if (stage->number >= MOST_DRAWN_STAGES)
        return;
    g_autoptr(GString) inner = g_string_new(NULL);
    show_residuals(inner, stage);
    show_terms(inner, stage);
    show_inputs(inner, stage);
    show_search(inner, stage);
    g_string_replace(inner, "h2>", "h3>", 0);
    g_string_append_printf(page, "<details><summary>Its plots</summary>%s</details>", inner->str);
}

static GString *describe(const fit_run *run)
{
    fit_stage last = fit_run_last_stage(run);
    g_autofree char *title =
        g_strdup_printf("Model of %s", phrase_label(last.target, last.unit).text);
    GString *page = html_start(title);
    if (json_is_false(json_object_get(run->summary, "finished")))
        html_element(page, "p", "The search has not finished: this is its best model so far.");
    show_formula(page, run->model);
    show_scores(page, &last);
    show_traces(page, &last);
    show_residuals(page, &last);
    show_workload_errors(page, &last);
    show_terms(page, &last);
    show_inputs(page, &last);
    show_networks(page, run->model);
    show_search(page, &last);
    show_species(page, &last);
    for (size_t s = 0; s < last.number; s++) {
        fit_stage earlier = fit_run_stage(run, s);
        show_earlier_stage(page, &earlier);
    }
    show_reproduction(page, run);
    return page;
}

bool report_write(const char *const *folders, const char *path, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)fit_run_free);
    while (folders[runs->len]) {
        fit_run *run = fit_run_read(folders[runs->len], error);
        if (!run)
            return false;
        g_ptr_array_add(runs, run);
    }
    if (runs->len == 1)
        return html_finish(describe(runs->pdata[0]), path, error);
    g_autofree char *title = g_strdup_printf("Comparison of %u searches", runs->len);
    GString *page = html_start(title);
    show_scaling(page, folders, runs->len);
    show_comparison(page, runs);
    return html_finish(page, path, error);
}

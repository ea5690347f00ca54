/* A scaling study against the ideal line. */
#include "report/sections.h"

#include "search/scaling.h"

static void draw_against_ideal(GString *page, const scaling_study *study, bool efficiency)
{
    axis result = efficiency ? axis_new(phrase_label("efficiency", "%"), AXIS_LINEAR)
                             : axis_new(phrase_label("speed-up", "×"), AXIS_DOUBLINGS);
    axis_include(&result, efficiency ? 0 : 1);
    plot *drawn = plot_new(efficiency ? "Efficiency" : "Speed-up",
                           axis_new(phrase_label("cores", NULL), AXIS_DOUBLINGS), result);
    const scaling_run *end = study->runs + study->count;
    plot_layer(drawn, MARK_DASHES, INK, "ideal");
    for (const scaling_run *run = study->runs; run < end; run++)
        plot_point(drawn, run->cores, efficiency ? 100 : (double)run->cores / study->runs->cores);
    for (int dots = 0; dots <= 1; dots++) {
        plot_layer(drawn, dots ? MARK_BIG_DOTS : MARK_LINE, BLUE, dots ? "measured" : NULL);
        for (const scaling_run *run = study->runs; run < end; run++)
            plot_point(drawn, run->cores, efficiency ? 100 * run->efficiency : run->speedup);
    }
    plot_finish(drawn, page, PLOT_THIRD, 310);
}

static void draw_time_shares(GString *page, const scaling_study *study)
{
    plot *drawn =
        plot_new_rows("Where the time goes, by ranks × threads",
                      axis_new(phrase_label("share of the mean rank's time", "%"), AXIS_LINEAR));
    for (size_t r = 0; r < study->count; r++) {
        const scaling_run *run = &study->runs[r];
        g_autofree char *label = g_strdup_printf("%d × %d", run->ranks, run->threads);
        double y = plot_row(drawn, label), done = 0,
               shares[] = {run->computing, run->waiting, run->io};
        for (size_t s = 0; s < G_N_ELEMENTS(shares); done += 100 * shares[s++]) {
            plot_layer(drawn, MARK_BOXES, series_colour(s),
                       r ? NULL : (const char *[]){"computing", "waiting", "I/O"}[s]);
            plot_bar(drawn, y, 0.7, done, done + 100 * shares[s]);
        }
    }
    plot_finish(drawn, page, PLOT_THIRD, 0);
}

static void list_scaling(GString *page, const scaling_study *study)
{
    html_table(page,
               (const char *[]){"search", "nodes", "ranks", "threads", "islands", "generations",
                                "time (s)", "speed-up", "efficiency (%)", "imbalance (%)", NULL});
    for (const scaling_run *run = study->runs; run < study->runs + study->count; run++) {
        g_string_append(page, "<tr>");
        html_element(page, "td", "%s", run->folder);
        double cells[] = {run->nodes,
                          run->ranks,
                          run->threads,
                          run->islands,
                          (double)run->generations,
                          run->seconds,
                          run->speedup,
                          round(1000 * run->efficiency) / 10,
                          round(1000 * run->imbalance) / 10};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            html_number_cell(page, cells[c]);
    }
    g_string_append(page, "</table><ul>");
    for (guint n = 0; n < study->notes->len; n++)
        html_element(page, "li", "%s", (char *)study->notes->pdata[n]);
    g_string_append(page, "</ul>");
}

void show_scaling(GString *page, const char *const *folders, size_t count)
{
    /* Searches that differ in more than their layout are no study, and that is no error here. */
    g_autoptr(scaling_study) study = scaling_read(folders, count, NULL);
    if (!study || study->runs[0].cores == study->runs[study->count - 1].cores)
        return;
    html_section(
        page,
        study->kind == SCALING_STRONG ? "Strong scaling"
        : study->kind == SCALING_WEAK ? "Weak scaling"
                                      : "Scaling",
        "Speed-up is in island-generations per second, over the search on the fewest cores.");
    plots_begin(page);
    draw_against_ideal(page, study, false);
    draw_against_ideal(page, study, true);
    draw_time_shares(page, study);
    plots_end(page);
    list_scaling(page, study);
}

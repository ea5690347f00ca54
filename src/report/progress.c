/* How the search went: the front, the islands and, for networks, the species. */
#include "report/sections.h"

enum { MOST_DRAWN_ISLANDS = 32, MOST_SPECIES = 256, SHADES = 12, MOST_COLUMNS = 64 };

/* A stage's rows of history.csv: island after island, each at the same generations. */
typedef struct {
    const table *source;
    size_t first, islands, length;
} stage_history;

static stage_history history_of(const fit_stage *stage)
{
    stage_history self = {.source = stage->run->history};
    const double *stages = fit_run_column(self.source, "stage");
    const double *islands = fit_run_column(self.source, "island");
    size_t rows = 0;
    for (size_t r = 0; r < table_rows(self.source); r++)
        if (stages[r] == (double)stage->number + 1) {
            self.first = rows++ ? self.first : r;
            self.length += islands[r] == islands[self.first];
        }
    self.islands = rows ? rows / self.length : 0;
    return self;
}

static const double *history_series(const stage_history *self, const char *column, size_t island)
{
    return fit_run_column(self->source, column) + self->first + island * self->length;
}

/* Adds the `best` of the islands' values at each generation. */
static void add_best(plot *drawn, const stage_history *past, const char *column,
                     double (*best)(double, double))
{
    const double *generations = history_series(past, "generation", 0);
    const double *values = history_series(past, column, 0);
    for (size_t g = 0; g < past->length; g++) {
        double value = NAN;
        for (size_t i = 0; i < past->islands; i++)
            value = best(value, values[i * past->length + g]);
        plot_point(drawn, generations[g], value);
    }
}

static axis error_axis(const fit_stage *stage, const char *name)
{
    return axis_new(phrase_label(name, stage->unit), AXIS_WIDE);
}

static axis generation_axis(axis_scale scale)
{
    return axis_new(phrase_label("generation", NULL), scale);
}

plot *front_plot_new(const fit_stage *stage)
{
    return plot_new("Accuracy against size",
                    axis_new(phrase_label("size", "operators and operands"), AXIS_WHOLE),
                    error_axis(stage, "training error"));
}

void front_plot_add(plot *front, const fit_run *run, colour paint, const char *name)
{
    const double *nodes = fit_run_column(run->front, "nodes");
    const double *errors = fit_run_column(run->front, "training_error");
    size_t count = table_rows(run->front);
    /* The line joins the points that no smaller model beats. */
    plot_layer(front, MARK_LINE, paint, NULL);
    for (double least = INFINITY;;) {
        size_t next = count;
        for (size_t r = 0; r < count; r++)
            if (errors[r] < least && (next == count || nodes[r] < nodes[next]))
                next = r;
        if (next == count)
            break;
        least = errors[next];
        plot_point(front, nodes[next], least);
    }
    plot_layer(front, MARK_BIG_DOTS, paint, name);
    for (size_t r = 0; r < count; r++)
        plot_point(front, nodes[r], errors[r]);
}

static void draw_front(GString *page, const fit_stage *stage)
{
    const table *points = stage->run->front;
    plot *front = front_plot_new(stage);
    front_plot_add(front, stage->run, BLUE, "point of front.csv");
    plot_layer(front, MARK_BIG_DOTS, VERMILION, "this model");
    for (size_t r = 0; r < table_rows(points); r++)
        if (fit_run_column(points, "picked")[r] == 1)
            plot_point(front, fit_run_column(points, "nodes")[r],
                       fit_run_column(points, "training_error")[r]);
    plot_finish(front, page, PLOT_HALF, 300);
}

plot *convergence_plot_new(const fit_stage *stage)
{
    return plot_new("Convergence",
                    generation_axis(history_of(stage).length > 10 ? AXIS_WIDE : AXIS_WHOLE),
                    error_axis(stage, "best error so far"));
}

void convergence_plot_add_best(plot *convergence, const fit_stage *stage)
{
    stage_history past = history_of(stage);
    add_best(convergence, &past, "best_error", fmin);
}

static void draw_convergence(GString *page, const fit_stage *stage)
{
    stage_history past = history_of(stage);
    size_t shown = MIN(past.islands, MOST_DRAWN_ISLANDS);
    g_autofree char *name = shown < past.islands
                                ? g_strdup_printf("%zu of %zu islands", shown, past.islands)
                                : g_strdup("each island");
    plot *drawn = convergence_plot_new(stage);
    plot_layer(drawn, MARK_THIN_LINE, SKY, name);
    for (size_t i = 0; i < shown; i++) {
        const double *generations = history_series(&past, "generation", i);
        const double *errors = history_series(&past, "best_error", i);
        for (size_t g = 0; g < past.length; g++)
            plot_point(drawn, generations[g], errors[g]);
        plot_point(drawn, NAN, NAN);
    }
    plot_layer(drawn, MARK_LINE, INK, "best of all");
    convergence_plot_add_best(drawn, stage);
    plot_finish(drawn, page, PLOT_HALF, 300);
}

void show_search(GString *page, const fit_stage *stage)
{
    html_section(page, "The search",
                 "These are the errors that guided the search and the choice, not held-out ones.");
    plots_begin(page);
    if (stage->number + 1 == stage->run->stage_count)
        draw_front(page, stage);
    draw_convergence(page, stage);
    plots_end(page);
}

/* The individuals of each species at one of the history's generations. */
typedef struct {
    double sizes[MOST_SPECIES + 1];
    size_t species;
} census;

static census take_census(const stage_history *past, size_t entry)
{
    census self = {0};
    const double *species = history_series(past, "nodes", 0) + entry;
    const double *sizes = history_series(past, "population", 0) + entry;
    for (size_t r = 0; r < past->islands * past->length; r += past->length)
        if (species[r] >= 1 && species[r] <= MOST_SPECIES) {
            self.sizes[(size_t)species[r]] += sizes[r];
            self.species = MAX(self.species, (size_t)species[r]);
        }
    return self;
}

static axis species_axis(void)
{
    return axis_new(phrase_label("species", "hidden nodes"), AXIS_WHOLE);
}

static void draw_census(GString *page, const stage_history *past, size_t entry, double largest)
{
    g_autofree char *title =
        g_strdup_printf("Species in generation %.0f", history_series(past, "generation", 0)[entry]);
    axis individuals = axis_new(phrase_label("individuals", NULL), AXIS_WHOLE);
    axis_include(&individuals, largest);
    plot *drawn = plot_new(title, species_axis(), individuals);
    plot_layer(drawn, MARK_BOXES, BLUE, NULL);
    census now = take_census(past, entry);
    for (size_t s = 1; s <= now.species; s++)
        plot_span(drawn, (double)s - 0.4, 0, (double)s + 0.4, now.sizes[s]);
    plot_finish(drawn, page, PLOT_QUARTER, 200);
}

static void draw_species_map(GString *page, const stage_history *past, double largest)
{
    const double *generations = history_series(past, "generation", 0);
    size_t stride = 1 + past->length / MOST_COLUMNS;
    plot *drawn = plot_new("Size of each species", generation_axis(AXIS_WHOLE), species_axis());
    for (int shade = 1; shade <= SHADES; shade++) {
        g_autofree char *name =
            g_strdup_printf("up to %.0f individuals", ceil(largest * shade / SHADES));
        plot_layer(drawn, MARK_BOXES, BLUE, shade == 1 || shade % (SHADES / 2) == 0 ? name : NULL);
        plot_fade(drawn, 0.1 + 0.9 * shade / SHADES);
        for (size_t g = 0; g < past->length; g += stride) {
            census now = take_census(past, g);
            double next = g + stride < past->length ? generations[g + stride]
                                                    : generations[past->length - 1] + 1;
            for (size_t s = 1; s <= now.species; s++)
                if (ceil(SHADES * now.sizes[s] / largest) == shade)
                    plot_span(drawn, generations[g] - 0.5, (double)s - 0.45, next - 0.5,
                              (double)s + 0.45);
        }
    }
    plot_finish(drawn, page, PLOT_THIRD, 300);
}

static void draw_species_errors(GString *page, const fit_stage *stage, const stage_history *past)
{
    plot *drawn = plot_new("Best of each species", species_axis(), error_axis(stage, "best error"));
    plot_layer(drawn, MARK_BIG_DOTS, BLUE, NULL);
    for (size_t i = 0; i < past->islands; i++)
        plot_point(drawn, history_series(past, "nodes", i)[past->length - 1],
                   history_series(past, "best_error", i)[past->length - 1]);
    plot_finish(drawn, page, PLOT_THIRD, 300);
}

void show_species(GString *page, const fit_stage *stage)
{
    stage_history past = history_of(stage);
    if (g_str_equal(stage->method, "ge") || past.length == 0)
        return;
    double largest = 0;
    census first = take_census(&past, 0);
    bool sizes_change = false;
    for (size_t g = 0; g < past.length; g++) {
        census now = take_census(&past, g);
        for (size_t s = 1; s <= now.species; s++) {
            largest = MAX(largest, now.sizes[s]);
            sizes_change |= now.sizes[s] != first.sizes[s];
        }
    }
    html_section(
        page, "Species",
        "A species is the networks with one number of hidden nodes. Fitness is 1/(1 + MSE), "
        "with the target scaled to a range of 1.");
    plots_begin(page);
    plot *fittest = plot_new("Fittest individual", generation_axis(AXIS_WHOLE),
                             axis_new(phrase_label("fitness", NULL), AXIS_LINEAR));
    plot_layer(fittest, MARK_LINE, BLUE, NULL);
    add_best(fittest, &past, "fitness", fmax);
    plot_finish(fittest, page, PLOT_THIRD, 300);
    draw_species_errors(page, stage, &past);
    if (sizes_change)
        draw_species_map(page, &past, largest);
    else
        draw_census(page, &past, 0, largest);
    const size_t entries[] = {0, past.length / 6, past.length / 3, past.length - 1};
    for (size_t e = 0; sizes_change && e < G_N_ELEMENTS(entries); e++)
        if (e == 0 || entries[e] > entries[e - 1])
            draw_census(page, &past, entries[e], largest);
    plots_end(page);
}

#include "search/plots.h"
#include "search/thin.h"

enum { MOST_ON_A_SIDE = 36, ALL_POINTS = 12000, FEWEST_POINTS = 200, MOST_POINTS = 1200 };

static void panel_free(void *data)
{
    panel *self = data;
    g_free(self->name);
    g_array_unref(self->rows);
    g_free(self);
}

static void add_panel(GPtrArray *panels, char *name, bool held_out)
{
    panel added = {name, held_out, g_array_new(FALSE, FALSE, sizeof(size_t))};
    g_ptr_array_add(panels, g_memdup2(&added, sizeof added));
}

typedef struct {
    error_sums sums;
    size_t number;
} ranked_group;

static int worst_first(const void *left, const void *right)
{
    const ranked_group *a = left, *b = right;
    double x = a->sums.rows ? a->sums.squares / (double)a->sums.rows : -1;
    double y = b->sums.rows ? b->sums.squares / (double)b->sums.rows : -1;
    return x != y ? (x < y) - (x > y) : (a->number > b->number) - (a->number < b->number);
}

static void add_side(GPtrArray *panels, const problem *task, const double *predicted, bool held_out)
{
    const int32_t *of_row = task->groups.of_row;
    size_t count = of_row ? task->groups.names->len : 1, present = 0;
    g_autofree ranked_group *groups = g_new0(ranked_group, count);
    for (size_t g = 0; g < count; g++)
        groups[g].number = g;
    for (size_t r = 0; r < task->training.rows; r++)
        if (task->all_weight[r] > 0 && task->is_held_out[r] == held_out) {
            error_sums *sums = &groups[of_row ? of_row[r] : 0].sums;
            present += sums->rows == 0;
            errors_add(sums, predicted[r], task->training.measured[r]);
        }
    qsort(groups, count, sizeof *groups, worst_first);

    g_autofree guint *panel_of = g_new0(guint, count);
    for (size_t g = 0; g < present; g++) {
        if (present > MOST_ON_A_SIDE && g + 1 == MOST_ON_A_SIDE)
            add_panel(panels, g_strdup_printf("%zu other workloads", present - g), held_out);
        else if (g < MOST_ON_A_SIDE && of_row)
            add_panel(panels, g_strdup(task->groups.names->pdata[groups[g].number]), held_out);
        else if (g < MOST_ON_A_SIDE)
            add_panel(panels, g_strdup(held_out ? "last rows" : "first rows"), held_out);
        panel_of[groups[g].number] = panels->len - 1;
    }
    for (size_t r = 0; r < task->training.rows; r++)
        if (task->all_weight[r] > 0 && task->is_held_out[r] == held_out)
            g_array_append_val(((panel *)panels->pdata[panel_of[of_row ? of_row[r] : 0]])->rows, r);
}

GPtrArray *panels_find(const problem *task, const double *predicted)
{
    GPtrArray *panels = g_ptr_array_new_with_free_func(panel_free);
    add_side(panels, task, predicted, true);
    add_side(panels, task, predicted, false);
    return panels;
}

static const table_column *find_clock(const table *source)
{
    for (size_t c = 0; c < table_width(source); c++) {
        const table_column *column = table_at(source, c);
        if (!column->labels && table_holds_time(column))
            return column;
    }
    return NULL;
}

/* Fills in the time since the first row. False if it falls back, or mostly passes in one step, as
 * it does between two runs of a workload. */
static bool read_clock(const table_column *clock, const size_t *rows, size_t count, double *x)
{
    double longest = 0;
    for (size_t i = 0; i < count; i++) {
        x[i] = clock->values[rows[i]] - clock->values[rows[0]];
        double step = i ? x[i] - x[i - 1] : x[i];
        if (isnan(step) || step < 0)
            return false;
        longest = MAX(longest, step);
    }
    return longest < x[count - 1] / 2;
}

json_t *plots_pick(const double *values, const GArray *positions)
{
    json_t *numbers = json_array();
    for (guint i = 0; i < positions->len; i++)
        json_array_append_new(numbers, json_number(values[g_array_index(positions, size_t, i)]));
    return numbers;
}

static json_t *trace(const panel *self, const problem *task, const double *all_predicted,
                     const table_column *clock, size_t most)
{
    size_t count = self->rows->len;
    const size_t *rows = (const size_t *)self->rows->data;
    g_autofree double *x = g_new(double, 3 * count);
    double *measured = x + count, *predicted = measured + count;
    bool timed = clock && read_clock(clock, rows, count, x);
    error_sums sums = {0};
    for (size_t i = 0; i < count; i++) {
        x[i] = timed ? x[i] : (double)i + 1;
        measured[i] = task->training.measured[rows[i]];
        predicted[i] = all_predicted[rows[i]];
        errors_add(&sums, predicted[i], measured[i]);
    }
    g_autoptr(GArray) kept =
        thin_keeping_peaks((const double *[]){measured, predicted}, 2, count, most);
    return json_pack("{s:s, s:s*, s:o, s:o, s:o, s:o}", "axis", timed ? clock->about.name : "row",
                     "unit", timed ? clock->about.unit : NULL, "rmse",
                     json_number(errors_measure(&sums).rmse), "x", plots_pick(x, kept), "measured",
                     plots_pick(measured, kept), "predicted", plots_pick(predicted, kept));
}

json_t *panels_trace(const GPtrArray *panels, const problem *task, const double *predicted)
{
    const table_column *clock = find_clock(task->source);
    size_t most = CLAMP(ALL_POINTS / panels->len, FEWEST_POINTS, MOST_POINTS);
    json_t *traces = json_array();
    for (guint p = 0; p < panels->len; p++)
        json_array_append_new(traces, trace(panels->pdata[p], task, predicted, clock, most));
    return traces;
}

#include "search/plots.h"

#include "expr/print.h"
#include "search/deliver.h"
#include "search/records.h"

enum { DOTS = 1200, BINS = 41, MOST_TERMS = 32, SHARE_ROWS = 12000 };
enum { CURVE_ROWS = 64, CURVE_POINTS = 21 };

static json_t *numbers_to_json(const double *values, size_t count)
{
    json_t *numbers = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(numbers, json_number(values[i]));
    return numbers;
}

/* Evenly spaced rows, which look as the whole cloud does, with its two largest misses. */
static json_t *describe_side(const problem *task, const double *predicted, bool held_out,
                             double reach)
{
    const double *measured = task->training.measured;
    size_t step = 1 + (held_out ? task->held_out_rows : task->training_rows) / DOTS, seen = 0;
    g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(size_t), DOTS + 2);
    size_t extremes[2] = {0};
    double counts[BINS] = {0}, lowest = INFINITY, highest = -INFINITY;
    for (size_t r = 0; r < task->training.rows; r++) {
        double miss = predicted[r] - measured[r];
        if (task->all_weight[r] <= 0 || task->is_held_out[r] != held_out || !isfinite(miss))
            continue;
        counts[(size_t)CLAMP((miss / reach + 1) * BINS / 2, 0, BINS - 1)]++;
        extremes[0] = miss < lowest ? r : extremes[0];
        extremes[1] = miss > highest ? r : extremes[1];
        lowest = MIN(lowest, miss);
        highest = MAX(highest, miss);
        if (seen++ % step == 0)
            g_array_append_val(rows, r);
    }
    if (seen == 0)
        return NULL;
    g_array_append_vals(rows, extremes, 2);
    return json_pack("{s:o, s:o, s:o}", "measured", plots_pick(measured, rows), "predicted",
                     plots_pick(predicted, rows), "counts", numbers_to_json(counts, BINS));
}

/* The histogram spans -reach to reach, and its end bins hold all that lies beyond. */
static json_t *describe_residuals(const problem *task, const double *predicted)
{
    double misses = 0, count = 0;
    for (size_t r = 0; r < task->training.rows; r++)
        if (task->all_weight[r] > 0 && isfinite(predicted[r])) {
            misses += fabs(predicted[r] - task->training.measured[r]);
            count++;
        }
    double reach = misses > 0 && isfinite(5 * misses) ? 5 * misses / count : 1;
    return json_pack("{s:f, s:o*, s:o*}", "reach", reach, "held_out",
                     describe_side(task, predicted, true, reach), "training",
                     describe_side(task, predicted, false, reach));
}

/* `chosen` with a further step for each term of its prediction, under any floor. */
static model *with_terms(const model *chosen)
{
    model *extended = model_copy(chosen);
    g_autoptr(GArray) terms = expr_terms(deliver_sum(chosen));
    for (guint t = 0; t < terms->len && terms->len <= MOST_TERMS; t++) {
        g_auto(expr) term = {0};
        expr_push_tree(&term, g_array_index(terms, expr_term, t).root);
        if (g_array_index(terms, expr_term, t).subtracted)
            expr_push(&term, EXPR_NEG);
        model_add_step(extended, "term", &term);
    }
    return extended;
}

/* A model's variables on evenly spaced rows of each panel, one panel after another. */
typedef struct {
    const GPtrArray *panels;
    size_t *ends;    /* Of each panel's rows. */
    double **values; /* For each variable. */
} shares;

static shares evaluate_shares(const sample *rows, const model *extended, const GPtrArray *panels)
{
    size_t variables = extended->input_count + extended->step_count, count = 0;
    shares self = {panels, g_new(size_t, panels->len), g_new(double *, variables)};
    double *matrix = g_new(double, (variables * SHARE_ROWS));
    for (size_t v = 0; v < variables; v++)
        self.values[v] = matrix + v * SHARE_ROWS;
    for (guint p = 0; p < panels->len; self.ends[p++] = count) {
        const GArray *own = ((panel *)panels->pdata[p])->rows;
        size_t taken = MIN(own->len, SHARE_ROWS / panels->len);
        for (size_t t = 0; t < taken; t++, count++)
            for (size_t i = 0; i < rows->input_count; i++)
                matrix[i * SHARE_ROWS + count] =
                    rows->columns[i][g_array_index(own, size_t, t * own->len / taken)];
    }
    model_predict_rows(extended, (const double *const *)self.values, count,
                       self.values + rows->input_count);
    return self;
}

static void shares_clear(shares *self)
{
    g_free(self->values[0]);
    g_free(self->values);
    g_free(self->ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shares, shares_clear)

static json_t *describe_share(const shares *all, size_t variable, const char *name)
{
    const double *values = all->values[variable];
    interval range = {INFINITY, -INFINITY};
    double sum = 0, rows = 0;
    json_t *means = json_array();
    for (size_t p = 0, r = 0; p < all->panels->len; p++) {
        double mean = 0, taken = (double)(all->ends[p] - r);
        for (; r < all->ends[p]; r++) {
            mean += values[r] / taken;
            range = (interval){MIN(range.low, values[r]), MAX(range.high, values[r])};
        }
        json_array_append_new(means, json_number(mean));
        sum += mean * ((panel *)all->panels->pdata[p])->rows->len;
        rows += ((panel *)all->panels->pdata[p])->rows->len;
    }
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "name", name, "mean", json_number(sum / rows),
                     "min", json_number(range.low), "max", json_number(range.high), "means", means);
}

static char *list_variables(const expr *term, const char *const *names)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t v = 0; names[v]; v++)
        if (expr_uses(term, v))
            g_string_append_printf(list, ", %s", names[v]);
    return g_strdup(list->len ? list->str + 2 : "constant");
}

static json_t *describe_terms(const shares *all, const model *extended, size_t first_term)
{
    g_autofree const char **names = model_names(extended);
    json_t *terms = json_array();
    for (size_t s = first_term; s < extended->step_count; s++) {
        const expr *term = &extended->steps[s].formula;
        g_autofree char *text = expr_print(expr_root(term), names);
        g_autofree char *label = list_variables(term, names);
        json_t *entry = describe_share(all, extended->input_count + s, label);
        json_object_set_new(entry, "formula", json_string(text));
        json_array_append_new(terms, entry);
    }
    return terms;
}

/* The inputs that are an earlier stage's prediction. */
static json_t *describe_parts(const shares *all, const model *chosen, const json_t *earlier)
{
    json_t *parts = json_array();
    for (size_t s = 0; s < json_array_size(earlier); s++)
        for (size_t i = 0; i < chosen->input_count; i++) {
            const char *name = chosen->inputs[i].about.name;
            if (g_strcmp0(name, json_get_text(json_array_get(earlier, s), "target")) == 0)
                json_array_append_new(parts, describe_share(all, i, name));
        }
    return parts;
}

/* The mean prediction over some training rows as one input sweeps its range. */
static json_t *describe_curve(const model *chosen, drawn_sample *drawn, size_t input)
{
    const model_input *about = &chosen->inputs[input];
    double *own = drawn->columns[input], swept[CURVE_ROWS], means[CURVE_POINTS] = {0};
    drawn->columns[input] = swept;
    for (size_t p = 0; p < CURVE_POINTS; p++) {
        double share = (double)p / (CURVE_POINTS - 1);
        for (size_t r = 0; r < CURVE_ROWS; r++)
            swept[r] = (1 - share) * about->range.low + share * about->range.high;
        g_autofree double *predicted = sample_predict(&drawn->view, chosen);
        for (size_t r = 0; r < drawn->view.rows; r++)
            means[p] += predicted[r] / (double)drawn->view.rows;
    }
    drawn->columns[input] = own;
    return json_pack("{s:s*, s:f, s:f, s:o, s:o}", "unit", about->about.unit, "min",
                     about->range.low, "max", about->range.high, "means",
                     numbers_to_json(means, CURVE_POINTS), "seen",
                     numbers_to_json(own, drawn->view.rows));
}

static json_t *describe_curves(const problem *task, const model *chosen, const json_t *stage)
{
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    g_auto(drawn_sample) drawn = sample_draw(task->kept, CURVE_ROWS, 0, &random);
    g_autoptr(GPtrArray) ranked = records_used_inputs(stage);
    json_t *curves = json_object();
    for (guint c = 0; c < MIN(ranked->len, PLOTS_MOST_CURVES); c++) {
        const char *name = json_get_text(ranked->pdata[c], "name");
        size_t input = 0;
        while (!g_str_equal(chosen->inputs[input].about.name, name))
            input++;
        json_object_set_new(curves, name, describe_curve(chosen, &drawn, input));
    }
    return curves;
}

json_t *plots_describe(const problem *task, const model *chosen, const double *predicted,
                       const json_t *stage, const json_t *earlier)
{
    g_autoptr(GPtrArray) panels = panels_find(task, predicted);
    g_autoptr(model) extended = with_terms(chosen);
    g_auto(shares) all = evaluate_shares(&task->training, extended, panels);
    json_t *listed = json_array();
    for (guint p = 0; p < panels->len; p++) {
        const panel *each = panels->pdata[p];
        json_array_append_new(
            listed, json_pack("{s:s, s:b}", "name", each->name, "held_out", each->held_out));
    }
    g_autofree const char **names = model_names(chosen);
    json_t *variables = json_array();
    for (const char **name = names; *name; name++)
        json_array_append_new(variables, json_string(*name));
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "names", variables, "panels", listed, "traces",
        panels_trace(panels, task, predicted), "residuals", describe_residuals(task, predicted),
        "terms", describe_terms(&all, extended, chosen->step_count), "parts",
        describe_parts(&all, chosen, earlier), "curves", describe_curves(task, chosen, stage));
}

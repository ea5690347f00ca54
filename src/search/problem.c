#include "search/problem.h"

#include "table/doubles.h"

#include <float.h>

enum { CORRELATION_ROWS = 50000 };

void problem_note(problem *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(self->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

interval problem_range(const problem *self, const double *column, const double *weight)
{
    interval range = {INFINITY, -INFINITY};
    /* New extremes are rare, so most rows cost a test that is foreseen, and no read of a weight. */
    for (size_t r = 0; r < self->training.rows; r++)
        if ((column[r] < range.low || column[r] > range.high) && weight[r] > 0)
            range = (interval){MIN(range.low, column[r]), MAX(range.high, column[r])};
    return range;
}

/* Takes the weight from the rows where `values` has none, and adds their number to `counts`. */
static void drop_missing(problem *self, const char *name, const double *values, GString *counts)
{
    if (doubles_all_finite(values, self->training.rows))
        return;
    size_t count = 0;
    for (size_t r = 0; r < self->training.rows; r++)
        if (!isfinite(values[r])) {
            self->all_weight[r] = NAN;
            count++;
        }
    if (counts->len < 400)
        g_string_append_printf(counts, ", %s (%zu)", name, count);
}

static bool weigh_rows(problem *self, const problem_source *from, GError **error)
{
    const settings *stage = &from->whole->stages[from->number];
    const table *source = from->source;
    const table_column *given =
        stage->row_weights ? table_require_numbers(source, stage->row_weights, error) : NULL;
    if (stage->row_weights && !given)
        return false;
    const double *measured = self->training.measured;
    for (size_t r = 0; r < self->training.rows; r++) {
        double weight = given ? given->values[r] : 1;
        if (weight < 0)
            return error_at(error, table_source(source), table_line(source, r),
                            "'%s' is %g, and a row's weight cannot be negative", stage->row_weights,
                            weight);
        if (stage->fitness == FITNESS_RELATIVE && weight > 0 && measured[r] == 0)
            return error_at(error, table_source(source), table_line(source, r),
                            "'%s' is 0, so its relative error is undefined", stage->target);
        if (stage->fitness == FITNESS_RELATIVE && weight > 0)
            weight /= measured[r] * measured[r];
        bool unlabelled = self->groups.of_row && self->groups.of_row[r] < 0;
        self->all_weight[r] = unlabelled ? NAN : weight;
    }

    g_autoptr(GString) counts = g_string_new(NULL);
    drop_missing(self, "the workload or weight", self->all_weight, counts);
    drop_missing(self, stage->target, measured, counts);
    for (guint i = 0; i < self->inputs->len; i++)
        drop_missing(self, g_array_index(self->inputs, model_input, i).about.name,
                     self->columns->pdata[i], counts);
    size_t missing = 0;
    for (size_t r = 0; r < self->training.rows; r++)
        if (isnan(self->all_weight[r])) {
            self->all_weight[r] = 0;
            missing++;
        }
    if (missing)
        problem_note(self, "Left out %zu of %zu rows for missing values in %s.", missing,
                     self->training.rows, counts->str + 2);
    return true;
}

static double correlation(const sample *rows, const double *x, interval range)
{
    double n = 0, sx = 0, sy = 0, sxx = 0, syy = 0, sxy = 0, origin = NAN;
    for (size_t r = 0, step = 1 + rows->rows / CORRELATION_ROWS; r < rows->rows; r += step)
        if (rows->weight[r] > 0) {
            origin = n++ ? origin : rows->measured[r];
            double a = x[r] - range.low, b = rows->measured[r] - origin;
            sx += a, sy += b, sxx += a * a, syy += b * b, sxy += a * b;
        }
    return (sxy - sx * sy / n) / sqrt((sxx - sx * sx / n) * (syy - sy * sy / n));
}

static bool check_columns(problem *self, const problem_source *from, GError **error)
{
    const sample *rows = &self->training;
    const char *path = table_source(from->source);
    interval target = problem_range(self, rows->measured, self->weight);
    if (target.low == target.high)
        return error_at(error, path, 0, "the target '%s' is constant, at %g, on the training rows",
                        rows->target->name, target.low);
    if (fmax(target.high, -target.low) > FLT_MAX)
        return error_at(error, path, 0, "the target '%s' is beyond %g", rows->target->name,
                        FLT_MAX);
    bool any_varies = false;
    for (size_t i = 0; i < rows->input_count; i++) {
        model_input *input = &g_array_index(self->inputs, model_input, i);
        input->range = problem_range(self, rows->columns[i], self->weight);
        any_varies |= input->range.low < input->range.high;
        if (input->range.low == input->range.high && rows->rules[i].required)
            return error_at(error, path, 0, "the required input '%s' is constant",
                            input->about.name);
        double likeness = correlation(rows, rows->columns[i], input->range);
        if (fabs(likeness) > 0.995 && table_find(from->source, input->about.name))
            problem_note(self,
                         "Warning: '%s' is nearly a copy of the target (correlation %.4f). If it "
                         "will not be known where the model is used, --exclude it.",
                         input->about.name, likeness);
    }
    return any_varies || error_at(error, path, 0, "every input is constant on the training rows");
}

/* The notes say which columns were passed over, and which took rows away. */
static problem *explain_refusal(const problem *self, GError *refusal)
{
    for (guint n = 0; n < self->notes->len; n++) {
        g_autofree char *cause = refusal->message;
        refusal->message = g_strconcat(cause, n ? " " : ". ", self->notes->pdata[n], NULL);
    }
    return NULL;
}

/* Other grammars see the columns as they are, and a grey box adds its last input to its network. */
static size_t count_shiftable(const problem *self, const settings *stage)
{
    if (stage->method == METHOD_GE && !g_str_equal(stage->grammar, "power"))
        return 0;
    return self->training.input_count - (stage->method == METHOD_GREY);
}

static void thin(problem *self, const settings *stage)
{
    self->kept = &self->training;
    if (self->training_rows <= stage->most_rows)
        return;
    self->thinned = sample_thin(&self->training, stage->most_rows);
    self->kept = &self->thinned.view;
    problem_note(self,
                 "The search learns from %zu of the %zu training rows (--max-rows). The errors are "
                 "of all rows.",
                 self->kept->rows, self->training_rows);
}

problem *problem_new(const problem_source *from, GError **error)
{
    const settings *stage = &from->whole->stages[from->number];
    size_t rows = table_rows(from->source);
    g_autoptr(problem) self = g_new(problem, 1);
    *self = (problem){.source = from->source,
                      .is_held_out = g_new0(bool, rows),
                      .notes = g_ptr_array_new_with_free_func(g_free),
                      .inputs = g_array_new(FALSE, FALSE, sizeof(model_input)),
                      .rules = g_array_new(FALSE, TRUE, sizeof(input_rule)),
                      .columns = g_ptr_array_new(),
                      .made = g_ptr_array_new_with_free_func(g_free),
                      .weight = g_new0(double, rows),
                      .all_weight = g_new0(double, rows),
                      .fold = g_new0(uint8_t, rows)};
    g_array_set_clear_func(self->inputs, (GDestroyNotify)model_input_clear);
    const table_column *target = table_require_numbers(from->source, stage->target, error);
    if (!target || !workloads_read(&self->groups, from->source, stage->group, error))
        return NULL;
    if (!problem_choose_inputs(self, from, error))
        return explain_refusal(self, *error);
    self->training = (sample){.rows = rows,
                              .input_count = self->inputs->len,
                              .inputs = (model_input *)self->inputs->data,
                              .rules = (input_rule *)self->rules->data,
                              .target = &target->about,
                              .columns = (const double *const *)self->columns->pdata,
                              .measured = target->values,
                              .weight = self->weight,
                              .fold = self->fold,
                              .loss = stage->fitness == FITNESS_MAE ? LOSS_ABSOLUTE : LOSS_SQUARED};
    if (!weigh_rows(self, from, error))
        return NULL;
    if (!problem_split(self, from, error))
        return explain_refusal(self, *error);
    if (!check_columns(self, from, error))
        return NULL;
    thin(self, stage);
    self->searched = shift_narrow_inputs(self->kept, count_shiftable(self, stage));
    return g_steal_pointer(&self);
}

void problem_free(problem *self)
{
    if (!self)
        return;
    shifted_sample_clear(&self->searched);
    drawn_sample_clear(&self->thinned);
    workloads_clear(&self->groups);
    g_ptr_array_unref(self->notes);
    g_array_unref(self->inputs);
    g_array_unref(self->rules);
    g_ptr_array_unref(self->columns);
    g_ptr_array_unref(self->made);
    g_free(self->is_held_out);
    g_free(self->weight);
    g_free(self->all_weight);
    g_free(self->fold);
    g_free(self);
}

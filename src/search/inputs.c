/* Which columns are inputs, and what the user knows of them. */
#include "search/problem.h"

enum { MOST_INPUTS = 2000, MOST_LABELS = 100 };

static long find_input(const problem *self, const char *name)
{
    for (guint i = 0; i < self->inputs->len; i++)
        if (g_str_equal(g_array_index(self->inputs, model_input, i).about.name, name))
            return i;
    return -1;
}

static bool add_input(problem *self, const table *source, model_input input, const double *values,
                      GError **error)
{
    if (find_input(self, input.about.name) >= 0)
        return error_input(error, "the input '%s' is named twice", input.about.name);
    if (self->inputs->len == MOST_INPUTS)
        return error_at(error, table_source(source), 0,
                        "more than %d inputs; name some with --inputs", MOST_INPUTS);
    input = model_input_copy(&input);
    g_array_append_val(self->inputs, input);
    g_array_set_size(self->rules, self->inputs->len);
    g_ptr_array_add(self->columns, (gpointer)values);
    return true;
}

static double *keep(problem *self, double *column)
{
    g_ptr_array_add(self->made, column);
    return column;
}

/* An input for each name in the column, which is 1 on its rows. */
static bool add_labels(problem *self, const table *source, const table_column *column,
                       GError **error)
{
    if (column->labels->len > MOST_LABELS)
        return error_at(error, table_source(source), 0,
                        "'%s' holds %u different texts, and an input may hold at most %d",
                        column->about.name, column->labels->len, MOST_LABELS);
    for (guint l = 0; l < column->labels->len; l++) {
        char *label = column->labels->pdata[l];
        g_autofree char *name = g_strdup_printf("%s=%s", column->about.name, label);
        model_input input = {.about.name = name, .column = column->about.name, .label = label};
        if (!add_input(self, source, input,
                       keep(self, apply_indicator(column, table_rows(source), label)), error))
            return false;
    }
    return true;
}

/* An earlier stage's prediction, never its measurement: the final model has only counters. */
static bool add_stage(problem *self, const problem_source *from, size_t number, GError **error)
{
    size_t rows = table_rows(from->source);
    if (!from->earlier) {
        double *stand_in = keep(self, g_new(double, rows));
        for (size_t r = 0; r < rows; r++)
            stand_in[r] = (double)(r % 2);
        const settings *source = &from->whole->stages[number];
        model_input input = {.about.name = source->part ? source->part : source->target};
        return add_input(self, from->source, input, stand_in, error);
    }
    g_autoptr(model) joined = model_chain((const model *const *)from->earlier, number + 1);
    g_auto(bound_inputs) bound = {0};
    return apply_bind(&bound, joined, from->source, error) &&
           add_input(self, from->source, (model_input){.about = joined->target},
                     keep(self, apply_predict(joined, &bound, rows)), error);
}

static bool add_named(problem *self, const problem_source *from, const char *name, GError **error)
{
    long stage = job_find_stage(from->whole, name);
    if (stage >= (long)from->number)
        return error_input(
            error, "'%s' is the target%s, and cannot be an input", name,
            g_str_equal(name, from->whole->stages[from->number].target) ? "" : " of a later stage");
    if (stage >= 0)
        return add_stage(self, from, (size_t)stage, error);
    const table_column *column = table_require(from->source, name, error);
    if (column && table_holds_names(column))
        return add_labels(self, from->source, column, error);
    return column && table_require_numbers(from->source, name, error) &&
           add_input(self, from->source, (model_input){.about = column->about}, column->values,
                     error);
}

static bool add_default_inputs(problem *self, const problem_source *from, GError **error)
{
    g_autoptr(GPtrArray) columns = problem_default_inputs(self, from);
    for (guint c = 0; c < columns->len; c++)
        if (!add_named(self, from, ((const table_column *)columns->pdata[c])->about.name, error))
            return false;
    return true;
}

static bool set_rules(problem *self, const char *option, GStrv names, input_rule rule,
                      GError **error)
{
    for (char **name = names; name && *name; name++) {
        long i = find_input(self, *name);
        if (i < 0) {
            g_autofree const char **known = g_new(const char *, self->inputs->len);
            for (guint k = 0; k < self->inputs->len; k++)
                known[k] = g_array_index(self->inputs, model_input, k).about.name;
            g_autofree char *hint = error_suggestion(*name, known, self->inputs->len);
            return error_input(error, "%s: no input is named '%s'%s", option, *name, hint);
        }
        input_rule *own = &g_array_index(self->rules, input_rule, i);
        if (own->direction * rule.direction < 0)
            return error_input(error, "'%s' cannot be both rising and falling", *name);
        own->direction = rule.direction ? rule.direction : own->direction;
        own->required |= rule.required;
    }
    return true;
}

bool problem_choose_inputs(problem *self, const problem_source *from, GError **error)
{
    const settings *stage = &from->whole->stages[from->number];
    for (char **name = stage->exclude; name && *name; name++)
        if (job_find_stage(from->whole, *name) < 0 && !table_require(from->source, *name, error))
            return false;
    if (!stage->inputs && !add_default_inputs(self, from, error))
        return false;
    for (char **name = stage->inputs; name && *name; name++)
        if (!problem_excludes(stage, *name) && !add_named(self, from, *name, error))
            return false;
    bool is_last = g_str_equal(stage->target, job_last(from->whole)->target);
    for (size_t s = 0; is_last && s < from->number; s++) {
        char *part = from->whole->stages[s].target;
        if (from->whole->stages[s].part || problem_excludes(stage, part))
            continue;
        if (find_input(self, part) < 0 && !add_stage(self, from, s, error))
            return false;
        g_array_index(self->rules, input_rule, find_input(self, part)).required =
            stage->require_stages;
    }
    if (self->inputs->len == 0)
        return error_at(error, table_source(from->source), 0, "has no column to use as an input");
    if (stage->method == METHOD_GREY && !add_stage(self, from, from->number - 1, error))
        return false;
    return set_rules(self, "rising", stage->rising, (input_rule){.direction = 1}, error) &&
           set_rules(self, "falling", stage->falling, (input_rule){.direction = -1}, error) &&
           set_rules(self, "require", stage->require, (input_rule){.required = true}, error);
}

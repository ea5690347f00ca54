#include "search/grey.h"

#include "fit/errors.h"

static const double *formula_column(const sample *rows)
{
    return rows->columns[rows->input_count - 1];
}

grey_misses grey_misses_of(const sample *rows)
{
    grey_misses self = {*rows, g_new(double, rows->rows)};
    for (size_t r = 0; r < rows->rows; r++)
        self.values[r] = rows->measured[r] - formula_column(rows)[r];
    self.view.measured = self.values;
    self.view.input_count--;
    return self;
}

void grey_misses_clear(grey_misses *self)
{
    g_clear_pointer(&self->values, g_free);
}

/* The error with the network, as a share of that without, on folds that it had not seen. */
static double unseen_ratio(const evolver_outcome *outcome)
{
    error_sums with = {0}, without = {0};
    for (guint p = 0; p < outcome->unseen->len; p++) {
        prediction miss = g_array_index(outcome->unseen, prediction, p);
        errors_add(&with, miss.predicted, miss.measured);
        errors_add(&without, 0, miss.measured);
    }
    return sqrt(with.squares / without.squares);
}

static model *alone(const sample *rows, const model *formula)
{
    model *result = sample_new_model(rows, "grey");
    g_auto(expr) whole = model_flatten(formula);
    model_add_step(result, rows->target->name, &whole);
    result->spread = formula->spread;
    return result;
}

static model *joined(const sample *rows, const model *formula, const model *network, double ratio)
{
    model *result = sample_new_model(rows, "grey");
    g_autofree char *part = g_strconcat(rows->target->name, "_network", NULL);
    for (size_t s = 0; s < network->step_count; s++) {
        bool is_output = s + 1 == network->step_count;
        model_step *step = model_add_step(result, is_output ? part : network->steps[s].name,
                                          &network->steps[s].formula);
        step->is_part = is_output;
        /* The formula's input comes between the network's inputs and its steps. */
        for (expr_node *node = step->formula.nodes; node <= expr_root(&step->formula); node++)
            node->index += node->op == EXPR_VARIABLE && node->index >= network->input_count;
    }
    g_auto(expr) sum = {0};
    expr_push_variable(&sum, network->input_count);
    expr_push_variable(&sum, result->input_count + result->step_count - 1);
    expr_push(&sum, EXPR_ADD);
    model_add_step(result, rows->target->name, &sum);
    /* The formula has seen every fold, so the network's own misses would give too narrow a spread.
     */
    result->spread = formula->spread;
    for (size_t q = 0; q < MODEL_QUANTILES && isfinite(ratio); q++)
        result->spread.quantiles[q] *= ratio;
    return result;
}

bool grey_choose(evolver *chooser, bytes_reader *finalists, const sample *rows,
                 const model *formula, evolver_outcome *outcome, GError **error)
{
    g_auto(grey_misses) misses = grey_misses_of(rows);
    if (!chooser->class->choose(chooser, finalists, &misses.view, outcome, error))
        return false;
    double ratio = unseen_ratio(outcome);
    for (guint m = 0; m < outcome->front->len; m++) {
        g_autoptr(model) network = outcome->front->pdata[m];
        outcome->front->pdata[m] = m ? joined(rows, formula, network, ratio) : alone(rows, formula);
    }
    outcome->agreement[misses.view.input_count] = 1;
    return true;
}

json_t *grey_describe(const model *chosen, const sample *rows, const double *predicted,
                      evolver_outcome *outcome)
{
    error_sums sums = {0};
    for (size_t r = 0; r < rows->rows; r++)
        if (rows->weight[r] > 0)
            errors_add(&sums, formula_column(rows)[r], predicted[r]);
    bool kept = chosen->step_count > 1;
    double share = kept ? errors_measure(&sums).r2 : 1, ratio = unseen_ratio(outcome);
    g_ptr_array_add(
        outcome->notes,
        kept
            ? g_strdup_printf("The formula explains %.2f%% of the prediction's variance. The "
                              "network changes the error on folds that it had not seen by %+.0f%%.",
                              100 * share, 100 * (ratio - 1))
            : g_strdup("The formula is 100% of the prediction: no network helped reliably on "
                       "folds that it had not seen."));
    return json_pack("{s:b, s:o, s:o}", "network_kept", kept, "formula_share", json_number(share),
                     "unseen_error_ratio", json_number(ratio));
}

#include "search/baseline.h"

#include "fit/weights.h"

enum { MOST_TERMS = 100, TRIAL_ROWS = 768, FINAL_ROWS = 16384, TRIAL_FOLDS = 3 };

static GArray *list_terms(const sample *rows, const model *chosen)
{
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(expr));
    g_array_set_clear_func(terms, (GDestroyNotify)expr_clear);
    g_auto(expr) whole = model_flatten(chosen);
    for (int used = 1; used >= 0; used--)
        for (size_t i = 0; i < rows->input_count && terms->len < MOST_TERMS; i++)
            if (rows->inputs[i].range.low < rows->inputs[i].range.high &&
                expr_uses(&whole, i) == used) {
                expr term = {0};
                expr_push_variable(&term, i);
                g_array_append_val(terms, term);
            }
    return terms;
}

/* Fits to `training`, and predicts every row of `rows`. */
static double *fit_and_predict(const sample *training, const GArray *terms, double ridge,
                               const sample *rows)
{
    sample squared = *training;
    squared.loss = LOSS_SQUARED;
    double weights[MOST_TERMS + 1];
    weights_fit(&squared, (expr *)terms->data, terms->len, ridge, weights);
    g_auto(expr) sum = weights_sum((expr *)terms->data, terms->len, weights);
    double *predicted = g_new(double, rows->rows);
    expr_evaluate_rows(&sum, rows->columns, 0, rows->rows, predicted);
    return predicted;
}

static double validate(const sample *rows, const GArray *terms, double ridge)
{
    double weight[TRIAL_ROWS], unseen[TRIAL_ROWS] = {0};
    sample others = *rows;
    others.weight = weight;
    for (int fold = 0; fold < TRIAL_FOLDS; fold++) {
        for (size_t r = 0; r < rows->rows; r++)
            weight[r] = rows->fold[r] % TRIAL_FOLDS == fold ? 0 : rows->weight[r];
        g_autofree double *predicted = fit_and_predict(&others, terms, ridge, rows);
        for (size_t r = 0; r < rows->rows; r++)
            unseen[r] = weight[r] > 0 ? unseen[r] : predicted[r];
    }
    return sample_error(rows, unseen);
}

double *baseline_predict(const problem *task, const model *chosen)
{
    static const double ridges[] = {1e-5, 1e-3, 1e-2, 1e-1, 1};
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    g_auto(drawn_sample) final = sample_draw(task->kept, FINAL_ROWS, 0, &random);
    g_auto(drawn_sample) trial = sample_draw(&final.view, TRIAL_ROWS, 0, &random);
    g_autoptr(GArray) terms = list_terms(&task->training, chosen);
    double ridge = ridges[0], least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(ridges); i++) {
        double error = validate(&trial.view, terms, ridges[i]);
        if (error < least) {
            least = error;
            ridge = ridges[i];
        }
    }
    return fit_and_predict(&final.view, terms, ridge, &task->training);
}

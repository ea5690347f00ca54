#include "base/number.h"
#include "cli/application.h"
#include "cli/cli.h"

static double *add_column(table *out, const char *name)
{
    return table_add(out, &(quantity){.name = (char *)name}, NULL, NULL)->values;
}

/* An infinite prediction becomes an empty cell too. */
static void count_gaps(const application *applied, double *predicted)
{
    size_t missing = 0, undefined = 0;
    for (size_t r = 0; r < applied->rows; r++)
        if (!isfinite(predicted[r])) {
            predicted[r] = NAN;
            ++*(apply_has_inputs(applied->model, &applied->inputs, r) ? &undefined : &missing);
        }
    if (missing)
        cli_note("%zu of %zu rows lack an input, and get an empty cell", missing, applied->rows);
    if (undefined)
        cli_note("the formula is not finite on %zu of %zu rows, which get an empty cell", undefined,
                 applied->rows);
}

static int run(const cli_command *self, char **argv, GError **error)
{
    double level = 0;
    g_autofree char *share = NULL;
    gboolean parts = false;
    const GOptionEntry options[] = {
        {"interval", 0, 0, G_OPTION_ARG_FILENAME, &share,
         "Add bounds that hold this share of the rows of new workloads, such as 0.9", "X"},
        {"parts", 0, 0, G_OPTION_ARG_NONE, &parts, "Add each earlier stage's prediction", NULL},
        {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    g_auto(application) applied = {0};
    if (arguments && share && !(number_parse(share, &level) && level >= 0.01 && level <= 0.99))
        return error_input(error, "--interval must be from 0.01 to 0.99, not %s", share);
    if (!arguments || !application_open(&applied, arguments[0], arguments[1], NULL, error))
        return 0;
    const model *predictor = applied.model;
    if (share && !predictor->spread.known)
        return error_at(error, arguments[0], 0, "has no intervals; fit it with --holdout above 0");

    g_autoptr(table) out = table_new("predictions", applied.rows);
    g_autofree double **steps = g_new0(double *, predictor->step_count);
    double *predicted = steps[predictor->step_count - 1] = add_column(out, "prediction");
    double *lower = share ? add_column(out, "lower") : NULL;
    double *upper = share ? add_column(out, "upper") : NULL;
    for (size_t s = 0; parts && s + 1 < predictor->step_count; s++)
        if (predictor->steps[s].is_part)
            steps[s] = add_column(out, predictor->steps[s].name);
    model_predict_rows(predictor, applied.inputs.columns, applied.rows, steps);
    count_gaps(&applied, predicted);
    for (size_t r = 0; lower && r < applied.rows; r++) {
        double half = model_half_width(predictor, predicted[r], level);
        lower[r] = predicted[r] - half;
        upper[r] = predicted[r] + half;
    }
    table_write(out, "-", error);
    return 0;
}

const cli_command cli_predict = {
    "predict", "MODEL TABLE", "Print a prediction for each row, as CSV", 2, 2, run};

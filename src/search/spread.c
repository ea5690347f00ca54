#include "search/spread.h"

enum { CALIBRATION_ROWS = 20000 };

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Errors may be of one size, or in proportion to the prediction, or between. Takes the mixture
 * under which they are likeliest, as Laplace-distributed. */
static void choose_spread(model_spread *spread, const prediction *cases, size_t count)
{
    double typical = DBL_MIN, least = INFINITY;
    for (size_t c = 0; c < count; c++)
        typical += fabs(cases[c].predicted) / (double)count;
    for (const double *base = (const double[]){1, 0.5, 0.2, 0.05, 0.01, 0}; *base; base++) {
        double slope = (1 - *base) / typical, misses = 0, widths = 0;
        for (size_t c = 0; c < count; c++) {
            double width = *base + slope * fabs(cases[c].predicted);
            misses += fabs(cases[c].predicted - cases[c].measured) / width;
            widths += log(width) / (double)count;
        }
        if (log(misses) + widths < least) {
            least = log(misses) + widths;
            *spread = (model_spread){.known = true, .base = *base, .slope = slope};
        }
    }
}

void spread_calibrate(model *chosen, const problem *task, const GArray *unseen)
{
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(prediction));
    g_array_append_vals(cases, unseen->data, unseen->len);
    /* Each held-out row counts as much as a training row does. */
    size_t step = unseen->len ? MAX(1, task->training_rows / unseen->len)
                              : 1 + task->held_out_rows / CALIBRATION_ROWS;
    g_autofree double *predicted =
        task->held_out_rows ? sample_predict(&task->training, chosen) : NULL;
    for (size_t r = 0, position = 0; predicted && r < task->training.rows; r++)
        if (task->is_held_out[r] && position++ % step == 0 && isfinite(predicted[r]))
            g_array_append_vals(cases, &(prediction){predicted[r], task->training.measured[r]}, 1);
    if (cases->len == 0)
        return;
    const prediction *all = (prediction *)cases->data;
    model_spread *spread = &chosen->spread;
    choose_spread(spread, all, cases->len);
    g_autofree double *misses = g_new(double, cases->len);
    for (guint c = 0; c < cases->len; c++)
        misses[c] = fabs(all[c].predicted - all[c].measured) /
                    (spread->base + spread->slope * fabs(all[c].predicted));
    qsort(misses, cases->len, sizeof *misses, compare_doubles);
    for (size_t q = 0; q < MODEL_QUANTILES; q++)
        spread->quantiles[q] = misses[MIN((q + 1) * (cases->len + 1) / 100, cases->len - 1)];
}

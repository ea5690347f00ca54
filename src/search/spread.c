#include "search/spread.h"

#include <gsl/gsl_cdf.h>

enum { CALIBRATION_ROWS = 20000, HELD_OUT_FOLD = MOST_FOLDS };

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

static double scaled_miss(const model_spread *spread, const prediction *each)
{
    return (each->predicted - each->measured) /
           (spread->base + spread->slope * fabs(each->predicted));
}

/* How much of the squared error is an offset that a fold's rows share, and in how many folds. */
static double shared_share(const model_spread *spread, const prediction *cases, size_t count,
                           size_t *folds)
{
    double sums[HELD_OUT_FOLD + 1] = {0}, rows[HELD_OUT_FOLD + 1] = {0};
    double squares = DBL_MIN, shared = 0;
    for (size_t c = 0; c < count; c++) {
        double miss = scaled_miss(spread, &cases[c]);
        sums[cases[c].fold] += miss;
        rows[cases[c].fold]++;
        squares += miss * miss;
    }
    *folds = 0;
    for (size_t f = 0; f <= HELD_OUT_FOLD; f++) {
        *folds += rows[f] > 0;
        shared += rows[f] > 0 ? sums[f] * sums[f] / rows[f] : 0;
    }
    return shared / squares;
}

/* The part of the error that workloads have as a whole was seen only once for each fold, however
 * many rows there are. So that part has Student's prediction limit in place of the normal one. */
static double widening(double level, double share, size_t folds)
{
    if (folds < 2)
        return 1;
    double tail = (1 - level) / 2;
    double ratio = gsl_cdf_tdist_Qinv(tail, (double)folds - 1) / gsl_cdf_ugaussian_Qinv(tail);
    return sqrt(1 - share + share * ratio * ratio * (1 + 1 / (double)folds));
}

void spread_calibrate(model *chosen, const problem *task, const double *predicted,
                      const GArray *unseen)
{
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(prediction));
    g_array_append_vals(cases, unseen->data, unseen->len);
    /* Each held-out row counts as much as a training row does. */
    size_t step = unseen->len ? MAX(1, task->training_rows / unseen->len)
                              : 1 + task->held_out_rows / CALIBRATION_ROWS;
    for (size_t r = 0, position = 0; r < task->training.rows; r++)
        if (task->is_held_out[r] && position++ % step == 0 && isfinite(predicted[r]))
            g_array_append_vals(
                cases, &(prediction){predicted[r], task->training.measured[r], HELD_OUT_FOLD}, 1);
    if (cases->len == 0)
        return;
    const prediction *all = (prediction *)cases->data;
    model_spread *spread = &chosen->spread;
    choose_spread(spread, all, cases->len);
    g_autofree double *misses = g_new(double, cases->len);
    for (guint c = 0; c < cases->len; c++)
        misses[c] = fabs(scaled_miss(spread, &all[c]));
    qsort(misses, cases->len, sizeof *misses, compare_doubles);
    size_t folds;
    double share = shared_share(spread, all, cases->len, &folds);
    for (size_t q = 0; q < MODEL_QUANTILES; q++)
        spread->quantiles[q] = misses[MIN((q + 1) * (cases->len + 1) / 100, cases->len - 1)] *
                               widening((double)(q + 1) / 100, share, folds);
}

#include "ge/committee.h"

#include <gsl/gsl_statistics.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 512, MOST_REAL_ROWS = 3000 };

/* How far a member's merit may lie behind that of the best tenth: e times the squared error. */
static const double margin = 1;
/* The committee's share in a real row's target, and the weight of a made-up row. */
static const double trust = 0.5, made_up_weight = 0.5;

static int compare_merits(const void *left, const void *right)
{
    double a = (*(finalist *const *)left)->merit, b = (*(finalist *const *)right)->merit;
    return (a > b) - (a < b);
}

void committee_select(GPtrArray *finalists)
{
    g_ptr_array_sort(finalists, compare_merits);
    finalist **all = (finalist **)finalists->pdata;
    size_t eligible = 1;
    while (eligible < finalists->len &&
           all[eligible]->merit <= all[finalists->len / 10]->merit + margin)
        eligible++;
    /* From a crowd, an even sample: the very best are those that fit the training rows too well. */
    size_t count = MIN(eligible, MOST_MEMBERS);
    for (size_t m = 0; m < count; m++) {
        finalist *displaced = all[m];
        all[m] = all[m * eligible / count];
        all[m * eligible / count] = displaced;
    }
    g_ptr_array_set_size(finalists, (gint)count);
}

/* Appends a copy of the real row `base`, with a few inputs taken from other rows or stretched. */
static void make_up_row(drawn_sample *rows, size_t real, size_t base, const dataset *data,
                        random_stream *random)
{
    size_t inputs = rows->view.input_count, made = rows->view.rows++;
    for (size_t i = 0; i < inputs; i++)
        rows->columns[i][made] = rows->columns[i][base];
    rows->weight[made] = rows->weight[base];
    rows->fold[made] = rows->fold[base];
    for (size_t changes = 1 + random_below(random, (uint32_t)inputs / 5); changes; changes--) {
        size_t i = random_below(random, (uint32_t)inputs);
        const dataset_input *input = &data->inputs[i];
        double position = pow(random_unit(random), 2), width = input->reach.high - input->reach.low;
        rows->columns[i][made] = random_chance(random, 0.3) && input->reach.high > input->range.high
                                     ? input->scale * (input->reach.low + position * width)
                                     : rows->columns[i][random_below(random, (uint32_t)real)];
    }
}

/* votes[m * stride + r] is member m's prediction for row r. */
static float *take_votes(const GPtrArray *members, const workshop *shop, const sample *rows,
                         size_t stride)
{
    float *matrix = kernel_allocate(rows->input_count * stride);
    float *votes = kernel_allocate(members->len * stride);
    for (size_t i = 0; i < rows->input_count; i++)
        for (size_t r = 0; r < rows->rows; r++)
            matrix[i * stride + r] =
                (float)(rows->columns[i][r] / shop->language.data->inputs[i].scale);
    g_auto(kernel_program) program = {0};
    for (guint m = 0; m < members->len; m++) {
        kernel_compile(&program, &((finalist *)members->pdata[m])->formula, stride);
        shop->kernel->evaluate(&program, matrix, 0, rows->rows, votes + m * stride);
    }
    free(matrix);
    return votes;
}

typedef struct {
    double value, spread;
} verdict;

/* Among the members that hid one of `folds`, or among all if that is 0. NaN if there are none. */
static verdict count_votes(const GPtrArray *members, const float *votes, size_t stride,
                           uint64_t folds)
{
    float cast[MOST_MEMBERS];
    size_t count = 0;
    for (guint m = 0; m < members->len; m++)
        if ((!folds || ((finalist *)members->pdata[m])->hidden_folds & folds) &&
            isfinite(votes[m * stride]))
            cast[count++] = votes[m * stride];
    if (count == 0)
        return (verdict){NAN, NAN};
    /* The mean with the outer quarters pulled in: smoother than the median, and hard to upset. */
    float low = gsl_stats_float_select(cast, 1, count, count / 4);
    float high = gsl_stats_float_select(cast, 1, count, count - 1 - count / 4);
    double sum = 0;
    for (size_t v = 0; v < count; v++)
        sum += CLAMP(cast[v], low, high);
    const double normal_width = 1.35; /* Between the quartiles, in standard deviations. */
    return (verdict){sum / (double)count, (high - low) / normal_width};
}

static void count_agreement(const GPtrArray *members, size_t inputs, double *agreement)
{
    for (size_t i = 0; i < inputs; i++) {
        guint users = 0;
        for (guint m = 0; m < members->len; m++)
            users += expr_uses(&((finalist *)members->pdata[m])->formula, i);
        agreement[i] = (double)users / members->len;
    }
}

lessons committee_teach(const GPtrArray *members, const workshop *shop, const sample *rows,
                        random_stream *random, evolver_outcome *outcome)
{
    const dataset *data = shop->language.data;
    drawn_sample taught = sample_draw(rows, MOST_REAL_ROWS, 1, random);
    size_t real = taught.view.rows;
    for (size_t r = 0; data->shape.scaled && r < real; r++)
        make_up_row(&taught, real, r, data, random);
    size_t stride = kernel_stride(taught.view.rows);
    float *votes = take_votes(members, shop, &taught.view, stride);
    count_agreement(members, rows->input_count, outcome->agreement);

    g_autofree double *judged = g_new(double, real);
    for (size_t r = 0; r < real; r++) {
        prediction unseen = {count_votes(members, votes + r, stride, 1U << taught.fold[r]).value,
                             taught.measured[r]};
        if (isfinite(unseen.predicted))
            g_array_append_val(outcome->unseen, unseen);
        judged[r] = count_votes(members, votes + r, stride, 0).value;
        judged[r] = isfinite(judged[r]) ? judged[r] : taught.measured[r];
    }
    sample measured = taught.view;
    measured.rows = real;
    double error = sample_error(&measured, judged), share = data->shape.scaled ? trust : 0;
    double mean_weight = gsl_stats_mean(taught.weight, 1, real);
    for (size_t r = 0; r < real; r++)
        taught.measured[r] += share * (judged[r] - taught.measured[r]);
    /* A made-up row counts for less where the members differ by more than their usual error. */
    for (size_t r = real; r < taught.view.rows; r++) {
        verdict said = count_votes(members, votes + r, stride, 0);
        double usual = error * error * mean_weight / taught.weight[r];
        double confidence = usual / (usual + said.spread * said.spread);
        taught.measured[r] = said.value;
        taught.weight[r] *= isfinite(confidence) ? made_up_weight * confidence : 0;
    }
    free(votes);
    return (lessons){taught, (1 - (1 - share) * (1 - share)) * error * error};
}

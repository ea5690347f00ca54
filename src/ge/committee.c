#include "ge/committee.h"

#include "fit/votes.h"
#include "ge/pool.h"

#include <gsl/gsl_statistics.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 512, POOL_MEMBERS = 16, MOST_REAL_ROWS = 3000 };

/* How far a member's merit may lie behind that of the best tenth, as a logarithm of squared errors.
 */
static const double margin = 2;
/* A pool's ridge, for each unit of the members' error over the target's deviation. */
static const double pool_shrinkage = 0.3;
/* The committee's share in a real row's target, and the weight of a made-up row. */
static const double trust = 0.85, made_up_weight = 0.5;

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

/* The predictions of finalists, or of pools of them. */
typedef struct {
    size_t count, stride;
    float *votes; /* votes[v * stride + r] is voter v's for row r. */
    uint64_t hidden_folds[MOST_MEMBERS];
} ballot;

static pool_rows lay_out(const workshop *shop, const sample *rows, size_t measured_rows)
{
    size_t stride = kernel_stride(rows->rows);
    float *matrix = kernel_allocate(rows->input_count * stride);
    for (size_t i = 0; i < rows->input_count; i++)
        for (size_t r = 0; r < rows->rows; r++)
            matrix[i * stride + r] =
                (float)(rows->columns[i][r] / shop->language.data->inputs[i].scale);
    return (pool_rows){rows, measured_rows, shop->kernel, matrix, stride};
}

/* The place for one more voter's predictions. */
static float *enrol(ballot *self, uint64_t hidden_folds)
{
    self->hidden_folds[self->count] = hidden_folds;
    return self->votes + self->count++ * self->stride;
}

static void poll_members(ballot *self, const GPtrArray *members, const pool_rows *rows)
{
    g_auto(kernel_program) program = {0};
    for (guint m = 0; m < members->len; m++) {
        const finalist *member = members->pdata[m];
        kernel_compile(&program, &member->formula, rows->stride);
        rows->kernel->evaluate(&program, rows->matrix, 0, rows->source->rows,
                               enrol(self, member->hidden_folds));
    }
}

/* Members that hid the same fold are dealt into pools, so that the pools have not seen it either.
 */
static void poll_pools(ballot *self, const GPtrArray *members, const pool_rows *rows, double ridge)
{
    self->count = 0;
    for (size_t f = 0; f <= MOST_FOLDS; f++) {
        uint64_t hidden_folds = f < MOST_FOLDS ? UINT64_C(1) << f : 0;
        g_autoptr(GPtrArray) alike = g_ptr_array_new();
        for (guint m = 0; m < members->len; m++)
            if (((finalist *)members->pdata[m])->hidden_folds == hidden_folds)
                g_ptr_array_add(alike, members->pdata[m]);
        guint pools = (alike->len + POOL_MEMBERS - 1) / POOL_MEMBERS;
        for (guint p = 0; p < pools; p++) {
            g_autoptr(GPtrArray) pooled = g_ptr_array_new();
            for (guint m = p; m < alike->len; m += pools)
                g_ptr_array_add(pooled, alike->pdata[m]);
            pool_predict(pooled, rows, hidden_folds, ridge, enrol(self, hidden_folds));
        }
    }
}

/* Among the voters that hid one of `folds`, or among all if that is 0. NaN if there are none. */
static verdict count_votes(const ballot *self, size_t row, uint64_t folds)
{
    float cast[MOST_MEMBERS];
    size_t count = 0;
    for (size_t v = 0; v < self->count; v++)
        if ((!folds || self->hidden_folds[v] & folds) &&
            isfinite(self->votes[v * self->stride + row]))
            cast[count++] = self->votes[v * self->stride + row];
    return votes_count(cast, count);
}

/* Fills in the verdict on each measured row, and returns their error. */
static double judge(const ballot *self, const pool_rows *rows, double *judged)
{
    sample measured = *rows->source;
    measured.rows = rows->measured_rows;
    for (size_t r = 0; r < measured.rows; r++) {
        judged[r] = count_votes(self, r, 0).value;
        judged[r] = isfinite(judged[r]) ? judged[r] : measured.measured[r];
    }
    return sample_error(&measured, judged);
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
    count_agreement(members, rows->input_count, outcome->agreement);

    pool_rows laid_out = lay_out(shop, &taught.view, real);
    ballot box = {.stride = laid_out.stride,
                  .votes = kernel_allocate(members->len * laid_out.stride)};
    g_autofree double *judged = g_new0(double, real);
    poll_members(&box, members, &laid_out);
    double error = judge(&box, &laid_out, judged), share = data->shape.scaled ? trust : 0;
    /* Pools are fitted by least squares, and a user's grammar states the form itself. */
    if (data->shape.scaled && rows->loss == LOSS_SQUARED) {
        poll_pools(&box, members, &laid_out, pool_shrinkage * error / data->shape.target_deviation);
        error = judge(&box, &laid_out, judged);
    }
    for (size_t r = 0; r < real; r++) {
        prediction unseen = {count_votes(&box, r, 1U << taught.fold[r]).value, taught.measured[r],
                             taught.fold[r]};
        if (isfinite(unseen.predicted))
            g_array_append_val(outcome->unseen, unseen);
    }
    double mean_weight = gsl_stats_mean(taught.weight, 1, real);
    for (size_t r = 0; r < real; r++)
        taught.measured[r] += share * (judged[r] - taught.measured[r]);
    /* A made-up row counts for less where the members differ by more than their usual error. */
    for (size_t r = real; r < taught.view.rows; r++) {
        verdict said = count_votes(&box, r, 0);
        double usual = error * error * mean_weight / taught.weight[r];
        double confidence = usual / (usual + said.spread * said.spread);
        taught.measured[r] = said.value;
        taught.weight[r] *= isfinite(confidence) ? made_up_weight * confidence : 0;
    }
    free(box.votes);
    free(laid_out.matrix);
    return (lessons){taught, (1 - (1 - share) * (1 - share)) * error * error};
}

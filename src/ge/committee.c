#include "ge/committee.h"

#include "ge/knob.h"

#include <gsl/gsl_statistics_float.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 256 };

static int compare_merits(const void *left, const void *right)
{
    double a = (*(finalist *const *)left)->merit, b = (*(finalist *const *)right)->merit;
    return (a > b) - (a < b);
}

void committee_select(GPtrArray *finalists)
{
    g_ptr_array_sort(finalists, compare_merits);
    finalist **all = (finalist **)finalists->pdata;
    double limit = all[(guint)(finalists->len * KNOB(refq, 0.1))]->merit + KNOB(margin, 0.7);
    guint count = 1;
    while (count < MIN(finalists->len * KNOB(keep, 1), KNOB(members, 128)) && all[count]->merit <= limit)
        count++;
    g_ptr_array_set_size(finalists, (gint)count);
}

/* Row `made` becomes a real row with a few of its inputs taken from elsewhere. */
static void make_up_row(drawn_sample *lessons, size_t real, size_t made, const dataset *data,
                        random_stream *random)
{
    size_t inputs = lessons->view.input_count, base = made - real;
    base %= real;
    for (size_t i = 0; i < inputs; i++)
        lessons->columns[i][made] = lessons->columns[i][base];
    lessons->weight[made] = lessons->weight[base];
    lessons->fold[made] = lessons->fold[base];
    size_t changes = 1 + random_below(random, (uint32_t)MAX(1, inputs * KNOB(changes, 0.2)));
    while (changes--) {
        size_t i = random_below(random, (uint32_t)inputs);
        const dataset_input *input = &data->inputs[i];
        double *value = &lessons->columns[i][made];
        if (random_chance(random, KNOB(stretch, 0.3)) && input->reach.high > input->range.high) {
            double position = random_unit(random);
            *value = input->scale * (input->reach.low + position * position * (input->reach.high - input->reach.low));
        } else {
            *value = lessons->columns[i][random_below(random, (uint32_t)real)];
        }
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
    double median, spread;
} verdict;

/* Among the members that hid one of `folds`, or among all if that is 0. NaN if there are none. */
static verdict count_votes(const GPtrArray *members, const float *votes, size_t stride,
                           uint64_t folds)
{
    float cast[MOST_MEMBERS];
    size_t count = 0;
    for (guint m = 0; m < members->len; m++)
        if (isfinite(votes[m * stride]) &&
            (!folds || ((finalist *)members->pdata[m])->hidden_folds & folds))
            cast[count++] = votes[m * stride];
    if (count == 0)
        return (verdict){NAN, NAN};
    double median = gsl_stats_float_median(cast, 1, count), sum = 0;
    double low = gsl_stats_float_select(cast, 1, count, count / 4);
    double high = gsl_stats_float_select(cast, 1, count, count - 1 - count / 4);
    (void)sum;
    return (verdict){median, (high - low) / 1.35};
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

drawn_sample committee_lessons(const GPtrArray *members, const workshop *shop, const sample *rows,
                               random_stream *random, evolver_outcome *outcome, double *error_floor)
{
    const dataset *data = shop->language.data;
    drawn_sample lessons = sample_draw(rows, (size_t)KNOB(lessons, 3000), 1, random);
    size_t real = lessons.view.rows;
    if (data->shape.scaled && KNOB(stress, 0.3) > 0)
        while (lessons.view.rows < 2 * real)
            make_up_row(&lessons, real, lessons.view.rows++, data, random);
    size_t stride = kernel_stride(lessons.view.rows);
    float *votes = take_votes(members, shop, &lessons.view, stride);
    count_agreement(members, rows->input_count, outcome->agreement);

    double squares = 0, total = 0, trust = data->shape.scaled ? KNOB(trust, 0.7) : 0;
    for (size_t r = 0; r < real; r++) {
        prediction unseen = {count_votes(members, votes + r, stride, 1U << lessons.fold[r]).median,
                             lessons.measured[r]};
        if (isfinite(unseen.predicted))
            g_array_append_val(outcome->unseen, unseen);
        double miss = count_votes(members, votes + r, stride, 0).median - lessons.measured[r];
        miss = isfinite(miss) ? miss : 0;
        squares += lessons.weight[r] * miss * miss;
        total += lessons.weight[r];
        lessons.measured[r] += trust * miss;
    }
    for (size_t r = real; r < lessons.view.rows; r++) {
        verdict said = count_votes(members, votes + r, stride, 0);
        double noise = squares / (double)real / lessons.weight[r];
        double confidence = noise / (noise + KNOB(doubt, 1) * said.spread * said.spread);
        lessons.measured[r] = said.median;
        lessons.weight[r] *= isfinite(confidence) ? KNOB(stress, 0.3) * confidence : 0;
    }
    *error_floor = KNOB(floor, 1) * (1 - (1 - trust) * (1 - trust)) * squares / total;
    free(votes);
    return lessons;
}

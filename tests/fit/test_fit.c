/* The fast fits from dot products, against plain fits in double precision. */
#include "support.h"

#include "fit/errors.h"
#include "fit/gram.h"
#include "fit/weights.h"

#include <stdlib.h>

enum { ROWS = 1003, INPUTS = 3, FOLDS = 4 };

typedef struct {
    double x[INPUTS][ROWS], y[ROWS], weight[ROWS];
    uint8_t fold[ROWS];
    const double *columns[INPUTS];
    model_input inputs[INPUTS];
    input_rule rules[INPUTS];
    expr terms[INPUTS];
    sample rows;
} fixture;

/* y = 4 + 2a - 3b + noise, with unequal weights, and an unused row of NaN. */
static int make_fixture(void **state)
{
    fixture *self = *state = g_new0(fixture, 1);
    random_stream random = random_open((random_key){.seed = 7});
    for (size_t i = 0; i < INPUTS; i++) {
        for (size_t r = 0; r < ROWS; r++)
            self->x[i][r] = r == 5 ? NAN : 2 * random_unit(&random) - 1;
        self->columns[i] = self->x[i];
        self->inputs[i] = (model_input){.about.name = "x", .range = {-1, 1}};
        expr_push_variable(&self->terms[i], i);
    }
    for (size_t r = 0; r < ROWS; r++) {
        self->y[r] = 4 + 2 * self->x[0][r] - 3 * self->x[1][r] + 0.3 * random_normal(&random);
        self->weight[r] = r == 5 ? 0 : 1 + (double)(r % 3);
        self->fold[r] = (uint8_t)(r * r * FOLDS / ROWS / ROWS);
    }
    self->rows = (sample){ROWS,          INPUTS,  FOLDS,        self->inputs, self->rules, NULL,
                          self->columns, self->y, self->weight, self->fold,   LOSS_SQUARED};
    return 0;
}

static int free_fixture(void **state)
{
    for (size_t i = 0; i < INPUTS; i++)
        expr_clear(&((fixture *)*state)->terms[i]);
    g_free(*state);
    return 0;
}

/* The error on fold `tested` of a least-squares fit to all folds but that and `hidden`. */
static double plain_fold_error(const fixture *self, loss measure, size_t tested, size_t hidden)
{
    double weight[ROWS], weights[INPUTS + 1], predicted[ROWS];
    sample part = self->rows;
    part.weight = weight;
    for (size_t r = 0; r < ROWS; r++)
        weight[r] = self->weight[r] * (self->fold[r] != tested && self->fold[r] != hidden);
    assert_true(weights_fit(&part, self->terms, INPUTS, 0, weights));
    g_auto(expr) sum = weights_sum(self->terms, INPUTS, weights);
    expr_evaluate_rows(&sum, self->columns, 0, ROWS, predicted);
    for (size_t r = 0; r < ROWS; r++)
        weight[r] = self->weight[r] * (self->fold[r] == tested);
    part.loss = measure;
    return sample_error(&part, predicted);
}

static void check_cross_validation(fixture *self, loss measure)
{
    sample rows = self->rows;
    rows.loss = measure;
    g_autoptr(dataset) data = dataset_new(&rows, true);
    random_stream random = random_open((random_key){0});
    g_autoptr(view) seen = view_new(data, kernel_at(kernel_count() - 1), 0, &random);
    seen->hidden[2] = true;
    float *values = kernel_allocate(INPUTS * data->shape.stride);
    const float *columns[GRAM_TERMS + INPUTS] = {seen->roots, seen->response};
    g_auto(kernel_program) program = {0};
    for (size_t i = 0; i < INPUTS; i++) {
        kernel_compile(&program, &self->terms[i], data->shape.stride);
        view_evaluate_weighted(seen, &program, values + i * data->shape.stride);
        columns[GRAM_TERMS + i] = values + i * data->shape.stride;
    }
    g_autofree kernel_lanes *gram = g_new(kernel_lanes, gram_entries(INPUTS));
    for (size_t c = 0; c < GRAM_TERMS + INPUTS; c++)
        gram_add_row(gram, seen, columns, c);

    const gram_subset all = {INPUTS, {0, 1, 2}};
    double losses[MOST_FOLDS], weights[INPUTS + 1], deviation = data->shape.target_deviation;
    gram_cross_validate(gram, seen, &all, 0, columns, weights, losses);
    for (size_t f = 0; f < FOLDS; f++)
        assert_close(deviation * (measure == LOSS_SQUARED ? sqrt(losses[f]) : losses[f]),
                     plain_fold_error(self, measure, f, 2), 1e-4);

    gram_fit fits[INPUTS + 1];
    gram_fit_each_without(gram, seen, &all, fits);
    assert_close(weights[2], fits[INPUTS].weights[2], 1e-12);
    assert_close(deviation * fits[INPUTS].weights[2], -3, 0.02);
    assert_close(fits[2].seen_error / fits[INPUTS].seen_error, 1, 0.02);
    assert_true(fits[1].seen_error > fits[0].seen_error &&
                fits[0].seen_error > 10 * fits[2].seen_error);
    free(values);
}

static void cross_validation_equals_refitting(void **state)
{
    check_cross_validation(*state, LOSS_SQUARED);
    check_cross_validation(*state, LOSS_ABSOLUTE);
}

static void a_subsample_weighs_as_much_as_the_whole(void **state)
{
    g_autoptr(dataset) data = dataset_new(&((fixture *)*state)->rows, true);
    random_stream random = random_open((random_key){0});
    g_autoptr(view) seen = view_new(data, kernel_at(0), 300, &random);
    assert_in_range(seen->rows, 200, 300);
    kernel_lanes gram[1];
    gram_add_row(gram, seen, (const float *[]){seen->roots}, GRAM_INTERCEPT);
    assert_close(gram[0].lane[GRAM_SEEN], ROWS - 1, 1e-5);
}

static void repeated_terms_do_not_break_the_final_fit(void **state)
{
    const fixture *self = *state;
    const expr terms[] = {self->terms[0], self->terms[1], self->terms[0]};
    double weights[4];
    assert_true(weights_fit(&self->rows, terms, 3, 0, weights));
    assert_close(weights[1] + weights[3], 2, 0.02);
    assert_close(weights[0], 4, 0.02);
}

static void errors_match_their_definitions(G_GNUC_UNUSED void **state)
{
    error_sums sums = {0};
    errors_add(&sums, 1, 0);
    errors_add(&sums, 2, 4);
    errors_add(&sums, 10, 8);
    error_measures errors = errors_measure(&sums);
    assert_close(errors.rmse, sqrt(3), 1e-15);
    assert_close(errors.mae, 5.0 / 3, 1e-15);
    assert_close(errors.mape, 37.5, 1e-15);
    assert_close(errors.r2, 1 - 9.0 / 32, 1e-15);
    assert_close(errors.cv, sqrt(3) / 4, 1e-15);
    assert_close(errors.max_error, 2, 0);
}

static void thinning_keeps_what_each_fold_counts_for(void **state)
{
    fixture *self = *state;
    double ones[ROWS], before[FOLDS] = {0}, after[FOLDS] = {0};
    size_t counts[FOLDS] = {0};
    for (size_t r = 0; r < ROWS; r++)
        before[self->fold[r]] += ones[r] = self->weight[r] > 0;
    sample even = self->rows;
    even.weight = ones;
    g_auto(drawn_sample) thinned = sample_thin(&even, 640);
    for (size_t r = 0; r < thinned.view.rows; r++) {
        assert_true(fabs(4 + 2 * thinned.columns[0][r] - 3 * thinned.columns[1][r] -
                         thinned.measured[r]) < 1.5);
        after[thinned.fold[r]] += thinned.weight[r];
        counts[thinned.fold[r]]++;
    }
    assert_true(before[0] > 160 && before[FOLDS - 1] < 160);
    for (size_t f = 0; f < FOLDS; f++) {
        assert_close((double)counts[f], MIN(before[f], 160), 0);
        assert_close(after[f], before[f], 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cross_validation_equals_refitting),
        cmocka_unit_test(a_subsample_weighs_as_much_as_the_whole),
        cmocka_unit_test(thinning_keeps_what_each_fold_counts_for),
        cmocka_unit_test(repeated_terms_do_not_break_the_final_fit),
        cmocka_unit_test(errors_match_their_definitions),
    };
    return cmocka_run_group_tests(tests, make_fixture, free_fixture);
}

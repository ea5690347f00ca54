/* Every variant that this processor can run, against plain doubles. */
#include "support.h"

#include "kernel/kernel.h"
#include "random_expr.h"

#include <float.h>
#include <stdlib.h>

enum { ROWS = 4000, COLUMNS = 7 };

static float *random_matrix(random_stream *random)
{
    float *matrix = kernel_allocate(COLUMNS * kernel_stride(ROWS));
    for (size_t i = 0; i < COLUMNS * kernel_stride(ROWS); i++)
        matrix[i] = (float)(0.5 + 2 * random_unit(random));
    return matrix;
}

/* The value in double, and how far float rounding at each node could move it. */
static double reference(const expr_node *node, const float *row, double *slack)
{
    *slack = 0;
    if (node->size == 1)
        return node->op == EXPR_CONSTANT ? node->value : row[node->index * kernel_stride(ROWS)];
    double slack_b, b = reference(expr_right(node), row, &slack_b), slack_a = slack_b, a = b;
    if (expr_operators[node->op].arity == 2)
        a = reference(expr_left(node), row, &slack_a);
    double value = expr_apply(node->op, a, b);
    for (int corner = 0; corner < 4; corner++) {
        double moved = expr_apply(node->op, a + (corner & 1 ? slack_a : -slack_a),
                                  b + (corner & 2 ? slack_b : -slack_b));
        *slack = isnan(moved) ? INFINITY : fmax(*slack, fabs(moved - value));
    }
    bool fits = fabs(value) < 1e30 && (value == 0 || fabs(value) > 1e-30);
    bool sound = fits && slack_a < 0.01 && slack_b < 0.01 && (slack_b == 0 || fabs(b) > slack_b);
    *slack = sound ? 2 * *slack + 4 * FLT_EPSILON * fabs(value) : INFINITY;
    return value;
}

static void random_expressions_agree(void **state)
{
    const kernel *variant = *state;
    random_stream random = random_open((random_key){.seed = 3});
    float *matrix = random_matrix(&random), *out = kernel_allocate(kernel_stride(ROWS));
    g_auto(kernel_program) program = {0};
    int compared = 0;
    for (int i = 0; i < 2000; i++) {
        g_auto(expr) source = {0};
        push_random_expr(&source, &random, COLUMNS, 1 + i % 5);
        kernel_compile(&program, &source, kernel_stride(ROWS));
        variant->evaluate(&program, matrix, 32, 200, out);
        for (size_t r = 0; r < 200; r += 7) {
            double slack, expected = reference(expr_root(&source), matrix + 32 + r, &slack);
            if (isfinite(slack)) {
                assert_close(out[r] - expected, 0, slack);
                compared++;
            }
        }
    }
    assert_true(compared > 30000);
    free(matrix);
    free(out);
}

static void functions_are_within_4_ulp_everywhere(void **state)
{
    const kernel *variant = *state;
    random_stream random = random_open((random_key){.seed = 4});
    float *x = kernel_allocate(kernel_stride(ROWS)), *out = kernel_allocate(kernel_stride(ROWS));
    g_auto(kernel_program) program = {0};
    for (int round = 0; round < 48; round++) {
        for (size_t r = 0; r < ROWS; r++) {
            double draws[] = {4 * random_normal(&random), 240 * (random_unit(&random) - 0.5),
                              exp(30 * random_normal(&random)), M_PI_2 * (r % 70)};
            x[r] = (float)draws[round % 4];
        }
        memcpy(x, (float[]){0, -0.0F, INFINITY, -INFINITY, NAN, FLT_MAX, 1e-42F}, 7 * sizeof *x);
        for (expr_op op = EXPR_ABS; op < EXPR_OP_COUNT; op++) {
            g_auto(expr) source = {0};
            expr_push_variable(&source, 0);
            expr_push(&source, op);
            kernel_compile(&program, &source, 0);
            variant->evaluate(&program, x, 0, ROWS, out);
            for (size_t r = 0; r < ROWS; r++) {
                double exact = expr_apply(op, x[r], 0);
                float size = fabsf((float)exact), ulp = nextafterf(size, INFINITY) - size;
                if (isfinite(size))
                    assert_close(out[r] - exact, 0, 4.0 * ulp);
                else
                    assert_true(isnan(exact) ? isnan(out[r]) : out[r] == (float)exact);
            }
        }
    }
    free(x);
    free(out);
}

static void sums_agree(void **state)
{
    const kernel *variant = *state;
    random_stream random = random_open((random_key){.seed = 5});
    float *matrix = random_matrix(&random);
    const float *columns[COLUMNS], weights[] = {1, -2};
    for (size_t c = 0; c < COLUMNS; c++)
        columns[c] = matrix + c * kernel_stride(ROWS);
    const size_t first = 16, count = 3504;
    double dots[COLUMNS], alone, squares = 0, expected_squares = 0, absolute = 0;
    variant->dots(columns[0], columns, COLUMNS, first, count, dots);
    for (size_t c = 0; c < COLUMNS; c++) {
        double expected = 0;
        for (size_t r = first; r < first + count; r++)
            expected += (double)columns[0][r] * columns[c][r];
        assert_close(dots[c], expected, 1e-6);
        variant->dots(columns[c], columns, 1, first, count, &alone);
        assert_close(alone, dots[c], 0);
    }
    for (size_t r = first; r < first + count; r++) {
        absolute += fabs(columns[0][r] - 2.0 * columns[1][r]) * columns[2][r];
        expected_squares += r < first + count - 3 ? pow(columns[0][r], 2) : 0;
    }
    assert_close(variant->sum_absolute(columns, weights, 2, columns[2], first, count), absolute,
                 1e-6);
    g_auto(expr) source = {0};
    g_auto(kernel_program) program = {0};
    expr_push_variable(&source, 0);
    kernel_compile(&program, &source, 0);
    variant->sum_squares(&program, 1, matrix, first, count - 3, &squares);
    assert_close(squares, expected_squares, 1e-6);
    free(matrix);
}

static void each_lane_solves_its_own_system(void **state)
{
    const kernel *variant = *state;
    kernel_lanes system[10], solution[3];
    for (int l = 0; l < KERNEL_LANES; l++) { /* The solution is (1, -2, l). */
        const double packed[] = {4, 1, 5, 2, 1, 6 + l, 2 + 2 * l, l - 9, (6 + l) * l, 0};
        for (int i = 0; i < 10; i++)
            system[i].lane[l] = packed[i];
    }
    variant->solve(system, 3, solution);
    for (int l = 0; l < KERNEL_LANES; l++) {
        assert_close(solution[0].lane[l], 1, 1e-14);
        assert_close(solution[1].lane[l], -2, 1e-14);
        assert_close(solution[2].lane[l], l, 1e-14);
    }
}

int main(void)
{
    int failures = 0;
    for (size_t level = 0; level < kernel_count(); level++) {
        void *variant = (void *)kernel_at(level);
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(random_expressions_agree, variant),
            cmocka_unit_test_prestate(functions_are_within_4_ulp_everywhere, variant),
            cmocka_unit_test_prestate(sums_agree, variant),
            cmocka_unit_test_prestate(each_lane_solves_its_own_system, variant),
        };
        print_message("variant %s\n", kernel_at(level)->name);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}

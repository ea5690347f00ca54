#include "support.h"

#include "expr/parse.h"
#include "ge/pool.h"

#include <stdlib.h>

enum { MEASURED = 200, ROWS = 230, INPUTS = 3, SPOILT_FOLD = 2 };

static double law(const float *a, const float *b)
{
    return 5 + 2 * *a + 3 * *b * *b;
}

/* Each member knows half of the law, with a wrong weight. One fold's targets are nonsense, and the
 * made-up rows have none. */
static void a_pool_joins_terms_and_never_sees_its_hidden_fold(G_GNUC_UNUSED void **state)
{
    size_t stride = kernel_stride(ROWS);
    float *matrix = kernel_allocate(INPUTS * stride), predicted[ROWS];
    double measured[ROWS], weight[ROWS];
    uint8_t fold[ROWS];
    random_stream random = random_open((random_key){.seed = 3});
    for (size_t r = 0; r < ROWS; r++) {
        for (size_t i = 0; i < INPUTS; i++)
            matrix[i * stride + r] = (float)random_unit(&random);
        fold[r] = r % 4;
        weight[r] = 1 + (double)(r % 3);
        measured[r] = fold[r] == SPOILT_FOLD ? 100 : law(&matrix[r], &matrix[stride + r]);
        measured[r] = r < MEASURED ? measured[r] : NAN;
    }
    const expr_scope scope = {.names = (const char *[]){"a", "b", "c"}, .count = INPUTS};
    const char *formulas[] = {"1 + 9*a + 4*c", "2 + 0.1*b^2 - 3*a", "7"};
    finalist all[G_N_ELEMENTS(formulas)] = {{0}};
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (size_t m = 0; m < G_N_ELEMENTS(all); m++) {
        assert_true(expr_parse(&all[m].formula, formulas[m], &scope, NULL));
        g_ptr_array_add(members, &all[m]);
    }
    const sample source = {.rows = ROWS, .measured = measured, .weight = weight, .fold = fold};
    const pool_rows rows = {&source, MEASURED, kernel_at(kernel_count() - 1), matrix, stride};

    pool_predict(members, &rows, 1U << SPOILT_FOLD, 0, predicted);
    for (size_t r = 0; r < ROWS; r++)
        assert_true(fabs(predicted[r] - law(&matrix[r], &matrix[stride + r])) < 1e-3);
    for (size_t m = 0; m < G_N_ELEMENTS(all); m++)
        expr_clear(&all[m].formula);
    free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_joins_terms_and_never_sees_its_hidden_fold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

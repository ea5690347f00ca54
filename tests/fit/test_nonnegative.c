#include "support.h"

#include "base/random.h"
#include "fit/nonnegative.h"

#include <math.h>

enum { ROWS = 60, COLUMNS = 25 };

/* At the least error, no free weight can gain by moving, and no held one by rising. */
static void the_weights_are_optimal_for_nearly_equal_columns(G_GNUC_UNUSED void **state)
{
    size_t held = 0, positive = 0;
    for (uint64_t seed = 0; seed < 50; seed++) {
        random_stream random = random_open((random_key){.seed = seed});
        double products[COLUMNS][COLUMNS] = {{0}}, with_target[COLUMNS] = {0}, weights[COLUMNS];
        for (size_t r = 0; r < ROWS; r++) {
            double common = random_normal(&random), row[COLUMNS];
            double target = common + 0.3 * random_normal(&random);
            for (size_t i = 0; i < COLUMNS; i++) {
                row[i] = common + (i % 2 ? 0.5 : 0.01) * random_normal(&random);
                with_target[i] += row[i] * target / ROWS;
            }
            for (size_t i = 0; i < COLUMNS; i++)
                for (size_t j = 0; j < COLUMNS; j++)
                    products[i][j] += row[i] * row[j] / ROWS;
        }
        nonnegative_solve(products[0], with_target, COLUMNS, weights);
        for (size_t i = 0; i < COLUMNS; i++) {
            double slope = with_target[i];
            for (size_t j = 0; j < COLUMNS; j++)
                slope -= products[i][j] * weights[j];
            assert_true(weights[i] >= 0);
            assert_true((weights[i] > 0 ? fabs(slope) : slope) < 1e-8);
            held += weights[i] == 0;
            positive += weights[i] > 0;
        }
    }
    assert_true(held > 100 && positive > 100);
}

static void columns_that_oppose_the_target_get_nothing(G_GNUC_UNUSED void **state)
{
    double weights[2] = {7, 7};
    nonnegative_solve((double[]){1, 0.5, 0.5, 1}, (double[]){-0.3, -0.1}, 2, weights);
    assert_true(weights[0] == 0 && weights[1] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_weights_are_optimal_for_nearly_equal_columns),
        cmocka_unit_test(columns_that_oppose_the_target_get_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

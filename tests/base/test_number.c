#include "support.h"

#include "base/number.h"
#include "base/random.h"

#include <math.h>

static void check_against_libc(double value)
{
    char text[NUMBER_TEXT_SIZE], expected[64];
    for (int digits = 15; digits <= 17; digits++) {
        g_snprintf(expected, sizeof expected, "%.*g", digits, value);
        if (strtod(expected, NULL) == value)
            break;
    }
    size_t length = number_format(value, text);
    assert_int_equal(length, strlen(text));
    assert_true(strtod(text, NULL) == value);
    /* Below a power of two the neighbour is nearer, and printf can miss a shorter text above. */
    if (length >= strlen(expected))
        assert_string_equal(text, expected);
}

static void formatting_gives_the_shortest_text(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 7});
    for (int i = 0; i < 100000; i++) {
        check_against_libc(random_normal(&random) * pow(10, (int)random_below(&random, 30) - 13));
        check_against_libc(random_bits(&random) / pow(10, random_below(&random, 16)));
    }
    for (int power = -60; power <= 60; power++)
        for (const double *edge = (double[]){ldexp(1, power), pow(10, power), 0}; *edge != 0;
             edge++) {
            check_against_libc(*edge);
            check_against_libc(nextafter(*edge, 0));
            check_against_libc(-nextafter(*edge, INFINITY));
        }
    check_against_libc(0);
    check_against_libc(-0.0);
}

static void long_numbers_round_correctly(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 8});
    for (int i = 0; i < 200000; i++) {
        /* Next to the midpoint of two doubles, where rounding twice would show. */
        double near = random_normal(&random) * pow(10, (int)random_below(&random, 24) - 10), value;
        char text[64];
        g_snprintf(text, sizeof text, "%.*Lg", 17 + i % 4,
                   ((long double)near + nextafter(near, 0)) / 2);
        assert_true(number_parse(text, &value) && value == strtod(text, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(formatting_gives_the_shortest_text),
                                       cmocka_unit_test(long_numbers_round_correctly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

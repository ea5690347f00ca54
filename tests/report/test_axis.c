#include "support.h"

#include "report/axis.h"
#include "search/thin.h"

#include <math.h>

static axis settled(axis_scale scale, double low, double high)
{
    axis self = axis_new(phrase_label("power", "W"), scale);
    axis_include(&self, low);
    axis_include(&self, high);
    axis_settle(&self, 5);
    return self;
}

static void ticks_are_round_numbers(G_GNUC_UNUSED void **state)
{
    static const struct {
        axis_scale scale;
        double low, high;
        const char *ticks;
    } cases[] = {
        {AXIS_LINEAR, 0, 0.95, "0 0.2 0.4 0.6 0.8 "},
        {AXIS_LINEAR, -3e9, 2.1e9, "−3G −2G −1G 0 1G 2G "},
        {AXIS_WHOLE, 1, 3, "1 2 3 "},
        {AXIS_WIDE, 1, 60, "1 2 5 10 20 50 "},
        {AXIS_WIDE, 0, 60, "0 10 20 30 40 50 60 "},
        {AXIS_DOUBLINGS, 1, 16, "1 2 4 8 16 "},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        axis self = settled(cases[c].scale, cases[c].low, cases[c].high);
        g_autoptr(GString) ticks = g_string_new(NULL);
        for (size_t t = 0; t < self.tick_count; t++)
            g_string_append_printf(ticks, "%s ", axis_tick_text(&self, t).text);
        assert_string_equal(ticks->str, cases[c].ticks);
    }
}

static void any_range_gives_ticks_and_finite_places(G_GNUC_UNUSED void **state)
{
    const double values[] = {NAN, -1e308, -1, 0, 1e-320, 1e-30, 5, 5 + 1e-14, 1e308, INFINITY};
    for (axis_scale scale = AXIS_LINEAR; scale <= AXIS_WIDE; scale += AXIS_WIDE)
        for (size_t a = 0; a < G_N_ELEMENTS(values); a++)
            for (size_t b = 0; b < G_N_ELEMENTS(values); b++) {
                axis self = settled(scale, values[a], values[b]);
                assert_true(self.tick_count > 0);
                assert_true(axis_share(&self, 1) >= 0 && axis_share(&self, 1) <= 1);
            }
}

static void long_names_lose_whole_characters(G_GNUC_UNUSED void **state)
{
    assert_string_equal(phrase_cut("温度éabcdef温度", 6).text, "温度é…温度");
}

static void thinning_keeps_peaks_gaps_and_ends(G_GNUC_UNUSED void **state)
{
    static double values[10000];
    values[1234] = 9, values[1235] = -9, values[1236] = NAN;
    g_autoptr(GArray) kept = thin_keeping_peaks((const double *[]){values}, 1, 10000, 4);
    const size_t expected[] = {0, 1234, 1235, 1236, 5000, 9999};
    assert_int_equal(kept->len, G_N_ELEMENTS(expected));
    assert_memory_equal(kept->data, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_numbers),
        cmocka_unit_test(any_range_gives_ticks_and_finite_places),
        cmocka_unit_test(long_names_lose_whole_characters),
        cmocka_unit_test(thinning_keeps_peaks_gaps_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

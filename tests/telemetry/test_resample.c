#include "support.h"

#include "base/random.h"
#include "telemetry/columns.h"
#include "telemetry/counter.h"
#include "telemetry/lag.h"
#include "telemetry/resample.h"
#include "telemetry/rows.h"

#define LIST(...)                                                                                  \
    (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

/* Readings at `times`, or a second apart if that is NULL. */
static series *make(series_kind kind, const double *times, const double *values, size_t count)
{
    series *self = series_new(NULL, "x", NULL, kind, NULL);
    for (size_t i = 0; i < count; i++)
        series_add(self, times ? times[i] : (double)i, values[i]);
    series_settle(self, NULL, NULL);
    return self;
}

static double over(const series *self, double start, double end)
{
    double value;
    resample(self, &(time_span){start, end}, 1, &value);
    return value;
}

static void each_kind_is_resampled_in_its_own_way(G_GNUC_UNUSED void **state)
{
    g_autoptr(series) gauge = make(SERIES_GAUGE, NULL, LIST(10, 20, 40)),
                      mean = make(SERIES_MEAN, NULL, LIST(10, 20, 40)),
                      amount = make(SERIES_AMOUNT, (double[]){2, 4, 6}, LIST(10, 20, 40)),
                      counter = make(SERIES_CUMULATIVE, NULL, LIST(10, 20, 40)),
                      mode = make(SERIES_STATE, NULL, LIST(0, 8, 2));
    assert_close(over(gauge, 0.5, 2), (0.5 * 17.5 + 30) / 1.5, 1e-15);
    assert_close(over(mean, 0.5, 2), (0.5 * 20 + 40) / 1.5, 1e-15);
    assert_close(over(amount, 3, 6), (10 + 40) / 3.0, 1e-15);
    assert_close(over(counter, 0.5, 2), (5 + 20) / 1.5, 1e-15);
    assert_true(over(mode, 0.9, 2) == 8);
    gauge->method = RESAMPLE_LAST;
    assert_true(over(gauge, 0, 1.9) == 20 && over(gauge, 0, 2) == 40);
    for (series **each = (series *[]){gauge, mean, counter, mode, NULL}; *each; each++)
        assert_true(isnan(over(*each, 1.5, 3)) && isnan(over(*each, -3, -2)));
}

static void gaps_and_sentinels_are_never_bridged(G_GNUC_UNUSED void **state)
{
    const double times[] = {0, 1, 2, 3, 4, 5, 20, 21};
    for (series_kind kind = SERIES_GAUGE; kind <= SERIES_STATE; kind++) {
        g_autoptr(series) self = make(kind, times, LIST(1, 2, 3, 0x1p64, 5, 6, 7, 8));
        double seconds;
        assert_int_equal(series_gaps(self, &seconds), 1);
        assert_int_equal(series_missing(self), 1);
        assert_true(isnan(over(self, 10, 11)) && !isnan(over(self, 20, 21)));
        /* Only a running total knows what happened around a reading that failed. */
        assert_true(kind == SERIES_CUMULATIVE ? over(self, 2.5, 3.5) == 1
                                              : isnan(over(self, 2.5, 3.5)));
    }
}

static void check_counter(const double *values, size_t count, double wrap, double total,
                          counter_faults expected)
{
    g_autoptr(series) counter = make(SERIES_CUMULATIVE, NULL, values, count);
    counter->wrap = wrap;
    counter_faults found = {0};
    g_autoptr(series) amounts = counter_amounts(counter, &found);
    assert_close(resample_total(amounts), total, 0);
    assert_memory_equal(&found, &expected, sizeof found);
}

static void a_reset_is_not_a_wrap(G_GNUC_UNUSED void **state)
{
    check_counter(LIST(970, 980, 990, 2, 12), 1000, 42, (counter_faults){.wraps = 1});
    check_counter(LIST(470, 480, 490, 2, 12), 1000, 30, (counter_faults){.resets = 1});
    check_counter(LIST(970, 980, 990, 2, 12), 0, 30, (counter_faults){.resets = 1});
    check_counter(LIST(10, 70, 30, 90, 50), 100, 240, (counter_faults){.wraps = 2});
    check_counter(LIST(950, 960, 970, 0, 0, 990, 995), 1000, 45, (counter_faults){.glitches = 2});
    check_counter(LIST(10, 20, 30, 900, 50, 60), 1000, 50, (counter_faults){.glitches = 1});
}

static void check_curve(resample_method method, const double *x, const double *y, size_t count,
                        double at, double expected)
{
    g_autoptr(series) self = make(SERIES_GAUGE, x, y, count);
    self->method = method;
    assert_close(over(self, at, at + 1), expected, 1e-8);
    assert_true(isnan(over(self, x[count - 1] + 1, x[count - 1] + 2)));
}

/* The expected values are SciPy's CubicSpline, which has MATLAB's ends, and its pchip. */
static void curves_match_the_references(G_GNUC_UNUSED void **state)
{
    const double even[] = {0, 1, 2, 3, 4}, three[] = {0, 1, 3}, uneven[] = {0, 1, 2, 4, 7};
    const struct {
        const double *x, *y;
        size_t count;
        double at, spline, monotone, linear;
    } cases[] = {{even, LIST(1, 3), 0.5, 2, 2, 2},
                 {three, LIST(0, 1, 9), 0.5, 0.25, 0.3125, 0.5},
                 {three, LIST(0, 1, 9), 2, 4, 3.875, 5},
                 {even, LIST(0, 0, 10, 0, 0), 0.5, -4.0625, 0, 0},
                 {even, LIST(0, 0, 10, 0, 0), 1.5, 6.5625, 5, 5},
                 {uneven, LIST(0, 1, 8, 64, 343), 0.5, 0.125, 0.28125, 0.5},
                 {uneven, LIST(0, 1, 8, 64, 343), 5.5, 166.375, 169.582447, 203.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        check_curve(RESAMPLE_SPLINE, cases[i].x, cases[i].y, cases[i].count, cases[i].at,
                    cases[i].spline);
        check_curve(RESAMPLE_MONOTONE, cases[i].x, cases[i].y, cases[i].count, cases[i].at,
                    cases[i].monotone);
        check_curve(RESAMPLE_LINEAR, cases[i].x, cases[i].y, cases[i].count, cases[i].at,
                    cases[i].linear);
    }
}

static void totals_survive_any_period(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) no_phases = log_events_new();
    for (uint64_t seed = 0; seed < 400; seed++) {
        random_stream random = random_open((random_key){.seed = seed});
        series_kind kind = (series_kind)(seed % 4);
        g_autoptr(series) self = series_new(NULL, "x", NULL, kind, NULL);
        self->sparse = seed % 8 == SERIES_AMOUNT;
        self->wrap = 1000;
        double now = seed % 3 ? 1.7e9 : 0, total = 0, last = 0;
        if (!series_has_intervals(self))
            series_add(self, now, 0);
        for (uint32_t left = 20 + random_below(&random, 100); left--;) {
            double before = now, value = 50 + 50 * random_unit(&random);
            now += 0.5 + random_unit(&random);
            total += kind == SERIES_GAUGE  ? (now - before) * (value + last) / 2
                     : kind == SERIES_MEAN ? (now - before) * value
                                           : value;
            time_span span = {before, self->sparse ? before + random_below(&random, 4) : now};
            series_add_over(self, span,
                            kind == SERIES_CUMULATIVE ? fmod(total, self->wrap) : value);
            last = value;
        }
        series_settle(self, NULL, NULL);
        g_autoptr(GArray) window = g_array_new(FALSE, FALSE, sizeof(time_span));
        g_array_append_val(window, self->extent);
        double period_s = seed % 5 ? pow(10, 4.5 * random_unit(&random) - 2) : 1, after = 0;
        g_autoptr(GArray) rows = rows_regular(window, no_phases, period_s, NULL);
        g_autofree double *values = g_new(double, rows->len);
        const time_span *spans = (time_span *)rows->data;
        resample(self, spans, rows->len, values);
        for (guint r = 0; r < rows->len; r++)
            after += values[r] * (spans[r].end - spans[r].start);
        assert_close(after, total, 1e-11);
    }
}

static double load_at(double time_s, bool periodic)
{
    random_stream random = random_open(
        (random_key){.seed = periodic ? (uint64_t)(time_s / 10) % 2 : (uint64_t)(time_s / 10)});
    return 100 + 100 * random_unit(&random);
}

static lag lag_between(double shift_s, bool periodic, time_span allowed)
{
    g_autoptr(series) fixed = series_new(NULL, "a", NULL, SERIES_GAUGE, NULL),
                      moving = series_new(NULL, "b", NULL, SERIES_GAUGE, NULL);
    for (int i = 0; i < 6000; i++)
        series_add(fixed, i / 10.0, load_at(i / 10.0, periodic));
    for (int i = 0; i < 400; i++)
        series_add(moving, i * 0.73,
                   i == 50 ? NAN : 40 + 2 * load_at(i * 0.73 + shift_s, periodic));
    series_settle(fixed, NULL, NULL);
    series_settle(moving, NULL, NULL);
    return lag_find(moving, fixed, allowed);
}

static void lags_are_found_unless_the_load_repeats(G_GNUC_UNUSED void **state)
{
    time_span anywhere = {-INFINITY, INFINITY};
    for (const double *shift_s = (double[]){3.3, 127.45, 400.8, 0}; *shift_s != 0; shift_s++) {
        lag found = lag_between(*shift_s, false, anywhere);
        assert_true(fabs(found.shift_s - *shift_s) < 0.1 && found.correlation > 0.98 &&
                    isnan(found.rival_s));
    }
    assert_false(isnan(lag_between(3.3, true, anywhere).rival_s));
    lag near = lag_between(3.3, true, (time_span){-8, 8});
    assert_true(fabs(near.shift_s - 3.3) < 0.1 && isnan(near.rival_s));
}

static void live_columns_sum_devices_in_flat_memory(G_GNUC_UNUSED void **state)
{
    g_autoptr(telemetry_log) log = log_new("live", NULL);
    series *energies[] = {log_series(log, "package0", "energy", "uJ", SERIES_CUMULATIVE),
                          log_series(log, "package1", "energy", "uJ", SERIES_CUMULATIVE)};
    for (int second = 0; second < 300; second++) {
        for (int i = 0; i < 2; i++) {
            energies[i]->wrap = 4000;
            series_add(energies[i], second, fmod(second * (i + 1) * 30e6, 4000e6));
            series_forget_before(energies[i], second - 1);
        }
        g_autoptr(table) row = columns_live(log, (time_span){second - 1, second},
                                            (const char *[]){"energy", NULL}, NULL);
        assert_string_equal(table_at(row, 0)->about.unit, "W");
        assert_true(second ? fabs(table_at(row, 0)->values[0] - 90) < 1e-9
                           : isnan(table_at(row, 0)->values[0]));
        assert_true(energies[0]->count < 70);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_is_resampled_in_its_own_way),
                                       cmocka_unit_test(gaps_and_sentinels_are_never_bridged),
                                       cmocka_unit_test(a_reset_is_not_a_wrap),
                                       cmocka_unit_test(curves_match_the_references),
                                       cmocka_unit_test(totals_survive_any_period),
                                       cmocka_unit_test(lags_are_found_unless_the_load_repeats),
                                       cmocka_unit_test(live_columns_sum_devices_in_flat_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

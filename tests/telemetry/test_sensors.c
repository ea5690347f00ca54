#include "support.h"

#include "telemetry/formats/format.h"
#include "telemetry/recording.h"
#include "telemetry/sensors/events.h"
#include "telemetry/sensors/meter.h"
#include "telemetry/sensors/sampler.h"

static void a_meter_takes_the_number_with_its_unit_or_the_only_one(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *output;
        double watts;
    } cases[] = {
        {"220\n", 220},
        {"  2.5e2\r\n", 250},
        {"220W", 220},
        {"0.25 kW", 250},
        {"{\"power\": 220.5}", 220.5},
        {"PSU 1 | 230 V | 1.5 A | 345 Watts | ok", 345},
        {"PS1 Input Power | 220.", 220},
        {"  Instantaneous power reading:   220 Watts\n  Minimum during sampling period: 90 Watts\n",
         220},
        {"", NAN},
        {"no reading", NAN},
        {"12,5 W", NAN},
        {"1,234", NAN},
        {"1799066859 220", NAN},
        {"230 V", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double watts;
        bool read = meter_parse(cases[i].output, "W", &watts, NULL);
        if (read != !isnan(cases[i].watts) || (read && watts != cases[i].watts))
            fail_msg("'%s'", cases[i].output);
    }
}

static void multiplexing_is_scaled_by_each_periods_own_share(G_GNUC_UNUSED void **state)
{
    event_reading last = {0};
    assert_close(events_since(&last, (event_reading){1000, 100, 100}), 1000, 0);
    /* Scaling the totals would give 1100 x 200 / 125 - 1000 = 760. */
    assert_close(events_since(&last, (event_reading){1100, 200, 125}), 400, 0);
    assert_close(events_since(&last, (event_reading){1100, 200, 125}), 0, 0); /* It slept. */
    assert_true(isnan(events_since(&last, (event_reading){1100, 300, 125})));
    assert_close(events_since(&last, (event_reading){1150, 400, 175}), 200, 0);
}

static void presets_are_derived_from_their_native_events(G_GNUC_UNUSED void **state)
{
    const double natives[] = {10, 3};
    assert_close(events_derive("N0|", natives, 2), 10, 0);
    assert_close(events_derive("N0|N1|-|", natives, 2), 7, 0);
    assert_close(events_derive("N0|2|/|N1|16|*|+", natives, 2), 53, 0);
    for (const char **bad = (const char *[]){"", "N2|", "N0|+|", "N0|N1|", "N0|#|*|", NULL}; *bad;
         bad++)
        assert_true(isnan(events_derive(*bad, natives, 2)));
}

static void cpu_lists_have_ranges(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) cpus = sensor_cpu_list("0-2,64");
    assert_int_equal(cpus->len, 4);
    assert_memory_equal(cpus->data, ((int[]){0, 1, 2, 64}), 4 * sizeof(int));
}

enum { ROUNDS = 30000, LATE = 20000 };

static void check_rounds(const char *path)
{
    g_autoptr(telemetry_log) log = log_read(path, NULL, NULL);
    assert_non_null(log);
    assert_string_equal(log->workload, "lud");
    const series *energy = log_find(log, "socket0.energy"), *late = log_find(log, "late");
    assert_int_equal(energy->count, ROUNDS);
    assert_true(energy->kind == SERIES_CUMULATIVE && energy->detail && !energy->echoes);
    assert_close(energy->wrap, 5, 1e-12);
    assert_int_equal(late->count - series_missing(late), ROUNDS - LATE);
    for (size_t i = 0; i < ROUNDS; i++) {
        assert_close(energy->values[i], (double)i * 1e-6, 1e-15);
        assert_close(energy->timeline->at[i].end, 1.7e9 + (double)i, 0);
    }
    assert_close(late->values[late->count - 1], ROUNDS - 1, 0);
}

/* Many blocks long, and with a channel that appears on the way. */
static void a_journal_and_its_finished_file_read_alike(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_file("long.h5", NULL);
    g_autoptr(recording) file = recording_create(path, "lud", "node1", NULL);
    g_autoptr(GArray) channels = channels_new();
    readings out = {.channels = channels};
    for (int i = 0; i < ROUNDS; i++) {
        readings_begin(&out, "test");
        g_autoptr(sensor_sample) round = out.round;
        round->monotonic_s = 100 + i;
        round->epoch_s = 1.7e9 + i;
        if (i >= LATE)
            readings_put(&out, &(channel){.metric = "late"}, i);
        readings_put(
            &out, &(channel){"socket0", "energy", "uJ", SERIES_CUMULATIVE, 5e6, .detail = true}, i);
        recording_add(file, round);
    }
    assert_true(recording_flush(file, NULL));
    check_rounds(path);
    assert_true(recording_finish(file, 0, NULL));
    check_rounds(path);
}

/* For the sanitizers: this machine's own sensors, twice over, as in a campaign. */
static void every_sensor_that_opens_gives_a_first_and_a_last_sample(G_GNUC_UNUSED void **state)
{
    g_autoptr(sensor_settings) settings = sensor_settings_new();
    settings->meter = g_strsplit("wall=echo 5", ",", 0);
    settings->period_s = 3600;
    for (int run = 0; run < 2; run++) {
        g_autoptr(sampler) sensors = sampler_open(settings, 0, NULL);
        sampler_start(sensors, 30);
        sampler_stop(sensors);
        size_t opened = 0, rounds = 0;
        for (size_t i = 0; i < sampler_count(sensors); i++)
            opened += sampler_status(sensors, i).opened;
        for (sensor_sample *next; (next = sampler_take(sensors)); sensor_sample_free(next))
            rounds += next->values->len > 0;
        assert_true(opened >= 3);
        assert_int_equal(rounds, 2 * opened);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_meter_takes_the_number_with_its_unit_or_the_only_one),
        cmocka_unit_test(multiplexing_is_scaled_by_each_periods_own_share),
        cmocka_unit_test(presets_are_derived_from_their_native_events),
        cmocka_unit_test(cpu_lists_have_ranges),
        cmocka_unit_test(a_journal_and_its_finished_file_read_alike),
        cmocka_unit_test(every_sensor_that_opens_gives_a_first_and_a_last_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

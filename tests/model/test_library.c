#include "support.h"

#include "evowatt.h"

#include <math.h>

static const char model_text[] =
    "{\"format\": \"evowatt-model\", \"version\": 1, \"method\": \"ge\","
    " \"target\": {\"name\": \"gpu_w\", \"unit\": \"W\"}, \"formula\": \"s = 2*load; s + 1/mhz\","
    " \"inputs\": [{\"name\": \"load\", \"min\": 0, \"max\": 1},"
    "              {\"name\": \"mhz\", \"unit\": \"MHz\", \"min\": 500, \"max\": 900}],"
    " \"steps\": [{\"name\": \"s\", \"formula\": \"2*load\"},"
    "             {\"name\": \"gpu_w\", \"formula\": \"s + 1/mhz\"}]}";

static evowatt_model *load(void)
{
    return evowatt_load(scratch_file("model.json", model_text), NULL, 0);
}

static void a_model_describes_itself(G_GNUC_UNUSED void **state)
{
    evowatt_model *self = load();
    assert_string_equal(evowatt_target_name(self), "gpu_w");
    assert_string_equal(evowatt_target_unit(self), "W");
    assert_int_equal(evowatt_input_count(self), 2);
    assert_int_equal(evowatt_input_find(self, "mhz"), 1);
    assert_int_equal(evowatt_input_find(self, "s"), -1);
    assert_string_equal(evowatt_input_unit(self, 0), "");
    assert_close(evowatt_input_min(self, 1), 500, 0);
    assert_close(evowatt_input_max(self, 1), 900, 0);
    assert_null(evowatt_input_name(self, 2));
    assert_true(isnan(evowatt_half_width(self, 1, 0.9)));
    evowatt_free(self);
}

static void rows_without_a_prediction_are_nan(G_GNUC_UNUSED void **state)
{
    evowatt_model *self = load();
    double predictions[3];
    evowatt_predict_rows(self, (const double *[]){(double[]){1, NAN, 1}, (double[]){4, 4, 0}}, 3,
                         predictions);
    assert_close(predictions[0], 2.25, 0);
    assert_true(isnan(predictions[1]) && isnan(predictions[2]));
    assert_true(isnan(evowatt_predict(self, (double[]){1, 0})));
    evowatt_free(self);
}

static gpointer count_wrong_predictions(gpointer self)
{
    static gint threads;
    double load = g_atomic_int_add(&threads, 1);
    size_t wrong = 0;
    for (int i = 0; i < 200000; i++)
        wrong += evowatt_predict(self, (double[]){load + i, 2}) != 2 * (load + i) + 0.5;
    return GSIZE_TO_POINTER(wrong);
}

static void threads_share_a_model(G_GNUC_UNUSED void **state)
{
    evowatt_model *self = load();
    GThread *threads[4];
    for (size_t t = 0; t < G_N_ELEMENTS(threads); t++)
        threads[t] = g_thread_new(NULL, count_wrong_predictions, self);
    for (size_t t = 0; t < G_N_ELEMENTS(threads); t++)
        assert_null(g_thread_join(threads[t]));
    evowatt_free(self);
}

static void a_failure_gives_its_cause_within_the_buffer(G_GNUC_UNUSED void **state)
{
    char message[8];
    assert_null(evowatt_load("absent.json", message, sizeof message));
    assert_string_equal(message, "absent.");
    assert_null(evowatt_load("absent.json", NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_describes_itself),
        cmocka_unit_test(rows_without_a_prediction_are_nan),
        cmocka_unit_test(threads_share_a_model),
        cmocka_unit_test(a_failure_gives_its_cause_within_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

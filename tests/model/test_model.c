#include "support.h"

#include "expr/parse.h"
#include "model/file.h"

/* A one-step model of `target` over two inputs. */
static model *formula_model(char *target, char *first, char *second, const char *text)
{
    model *self = model_new("ge", &(quantity){.name = target, .unit = "W"});
    model_add_input(self, &(model_input){.about.name = first, .range = {0, 1}});
    model_add_input(self, &(model_input){.about.name = second, .range = {0, 1}});
    g_autofree const char **names = model_names(self);
    g_auto(expr) formula = {0};
    assert_true(expr_parse(&formula, text, &(expr_scope){.names = names, .count = 2}, NULL));
    model_add_step(self, target, &formula);
    return self;
}

static void stages_join_by_name_and_survive_the_file(G_GNUC_UNUSED void **state)
{
    g_autoptr(model) cpu = formula_model("cpu w", "load", "unused", "10 + 0.1*load");
    g_autoptr(model) gpu = formula_model("gpu_w", "load", "clock", "clock*load");
    g_autoptr(model) node = formula_model("node_w", "fan", "cpu w", "fan + 2*`cpu w`");
    g_autoptr(model) joined = model_chain((const model *[]){cpu, gpu, node}, 3);
    const char *path = scratch_file("model.json", NULL);
    assert_true(model_write(joined, path, NULL));
    g_autoptr(model) loaded = model_read(path, NULL);
    g_autofree char *formula = model_formula(loaded);
    assert_string_equal(formula, "`cpu w` = 10 + 0.1*load; fan + 2*`cpu w`");
    assert_int_equal(loaded->input_count, 2);
    assert_true(loaded->steps[0].is_part);
    assert_string_equal(loaded->target.unit, "W");
    assert_close(model_predict(loaded, (double[4]){50, 7}), 37, 0);
}

static void a_missing_input_gives_no_prediction(G_GNUC_UNUSED void **state)
{
    g_autoptr(model) self = formula_model("y", "a", "b", "pdiv(a, b)");
    double out[2];
    model_predict_rows(self, (const double *[]){(double[]){6, NAN}, (double[]){3, 0}}, 2,
                       (double *[]){out});
    assert_close(out[0], 2, 0);
    assert_true(isnan(out[1]));
}

static void a_negated_constant_survives_the_file(G_GNUC_UNUSED void **state)
{
    g_autoptr(model) self = formula_model("y", "a", "b", "-2");
    expr_push(&self->steps[0].formula, EXPR_NEG);
    g_autoptr(json_t) json = model_to_json(self);
    g_autoptr(model) loaded = model_from_json(json, "model.json", NULL);
    assert_non_null(loaded);
    assert_close(model_predict(loaded, (double[3]){0}), 2, 0);
}

static void damaged_files_are_refused(G_GNUC_UNUSED void **state)
{
    const char *const cases[][3] = {
        {"\"version\": 1", "\"version\": 2", "format version 2"},
        {"evowatt-model", "other", "not an evowatt-model file"},
        {"a + b", "a + q", "step 'y': no input is named 'q'"},
        {"a + b\", \"inputs", "a - b\", \"inputs", "'formula' differs from 'steps'"},
        {"\"min\"", "\"low\"", "input 1"},
        {"}]}", "}]", "bad.json:1: not JSON"},
    };
    g_autoptr(model) self = formula_model("y", "a", "b", "a + b");
    g_autoptr(json_t) json = model_to_json(self);
    char *good = json_dumps(json, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(good);
        assert_true(g_string_replace(text, cases[i][0], cases[i][1], 0) > 0);
        GError *error = NULL;
        assert_null(model_read(scratch_file("bad.json", text->str), &error));
        assert_refused(&error, cases[i][2]);
    }
    free(good);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_join_by_name_and_survive_the_file),
        cmocka_unit_test(a_missing_input_gives_no_prediction),
        cmocka_unit_test(a_negated_constant_survives_the_file),
        cmocka_unit_test(damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

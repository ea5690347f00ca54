#include "support.h"

#include "base/yaml.h"

static void values_know_their_lines(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_file(
        "job.yaml", "\xEF\xBB\xBF"
                    "base: &b {time: 1h30m, fast: yes}\r\n"
                    "job:\n  <<: *b\n  fast: no\n  table: data.csv\n  inputs: [a, b]\n");
    g_autoptr(GError) error = NULL;
    g_autoptr(yaml_value) root = yaml_load(path, &error);
    const yaml_value *job = yaml_require(root, "job", &error);
    double seconds = 0, untouched = 7;
    const char *fast = NULL;
    g_autofree char *table = NULL;
    g_auto(GStrv) inputs = NULL;
    assert_true(yaml_duration(yaml_find(job, "time"), &seconds, &error) && seconds == 5400);
    assert_true(yaml_text(yaml_find(job, "fast"), &fast, &error) && g_str_equal(fast, "no"));
    assert_true(yaml_number(yaml_find(job, "absent"), &untouched, &error) && untouched == 7);
    assert_true(yaml_path(yaml_find(job, "table"), &table, &error));
    assert_string_equal(table, scratch_file("data.csv", NULL));
    assert_true(yaml_texts(yaml_find(job, "inputs"), &inputs, &error) &&
                g_strv_length(inputs) == 2);

    assert_false(yaml_number(yaml_find(job, "table"), &seconds, &error));
    assert_refused(&error, "job.yaml:5: 'table': expected a number, found 'data.csv'");
    assert_false(
        yaml_check_keys(job, (const char *[]){"time", "fast", "table", "input", NULL}, &error));
    assert_refused(&error, "job.yaml:6: unknown key 'inputs'; did you mean 'input'?");
    assert_null(yaml_require(job, "target", &error));
    assert_refused(&error, "job.yaml:2: the key 'target' is missing");
}

static void bad_documents_are_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *deep = g_strnfill(5000, '[');
    g_autoptr(GString) laughs = g_string_new("a0: &a0 [x, x]\n");
    for (int i = 1; i < 30; i++)
        g_string_append_printf(laughs, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    const char *cases[][2] = {{"a: 1\nb: 2\na: 3\n", ":3: the key 'a' is given twice"},
                              {"a: 1\n\tb: 2\n", ":2: "},
                              {"a: 1\n---\nb: 2\n", ":2: more than one document"},
                              {"a: &a [*a]\n", ":1: no anchor named 'a'"},
                              {"# nothing\n", "empty"},
                              {"%TAG !a! b\n---\na: 1\n", "%TAG directives"},
                              {deep, "deeper than 32"},
                              {laughs->str, "once aliases are copied out"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(yaml_load(scratch_file("bad.yaml", cases[i][0]), &error));
        assert_refused(&error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_know_their_lines),
                                       cmocka_unit_test(bad_documents_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

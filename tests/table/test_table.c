#include "support.h"

#include "base/random.h"
#include "table/h5.h"
#include "table/table.h"

#include <math.h>
#include <unistd.h>

static table *read_text(const char *text, GError **error)
{
    return table_read(scratch_file("t.csv", text), error);
}

static char *as_csv(const table *data)
{
    char *text = NULL;
    const char *path = scratch_file("out.csv", NULL);
    assert_non_null(data);
    assert_true(table_write(data, path, NULL) && g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void saved_forms_equal_the_clean_file(G_GNUC_UNUSED void **state)
{
    const char *clean = "workload,cpu load,power [W]\nlud,1200,12.5\nnw,,0.125\nnw,7,-3\n";
    const char *forms[] = {
        "workload;cpu load;power [W]\nlud;1200;12,5\nnw;;0,125\nnw;7;-3\n",
        "workload\tcpu load\tpower (W)\nlud\t1200\t12.5\nnw\t\t0.125\nnw\t7\t-3\n",
        "workload\tcpu load\tpower(W)\nlud\t1200\t12,5\nnw\tNA\t0,125\nnw\t7\t-3\n",
        "workload|cpu load|power[W]\nlud|1200|12.5\nnw|null|0.125\nnw|7|-3",
        "\xEF\xBB\xBFworkload,cpu load,power [W]\r\nlud,1200,12.5\r\nnw,#N/A,0.125\r\nnw,7,-3\r\n",
        "workload,cpu load,power [W]\rlud,1200,12.5\rnw,n/a,0.125\rnw,7,-3\r",
        "Power study\n\nworkload,cpu load,power [W]\nlud,1200,12.5\n\n  \nnw,NaN,.125\nnw,7,-3\n\n",
        "Power study,,\nnode 3,,\n,,\nworkload,cpu load,power "
        "[W]\nlud,1200,12.5\nnw,-,0.125\nnw,7,-3\n,,\n,,\n",
        "Study,of power,in March\n\nworkload,cpu load,power "
        "[W]\nlud,1200,12.5\nnw,,0.125\nnw,7,-3\n",
        "\"workload\",\"cpu load\",\"power "
        "[W]\"\n\"lud\",\" 1200\",\"12,5\"\n\"nw\",\"\",\"0,125\"\n\"nw\",\"7\",\"-3\"\n",
        " workload , cpu load , power [W] ,\n lud , 1200 , 12.5 ,\n nw , , 1.25e-1 ,\n nw , +7 , "
        "-3 ,\n",
        "workload,cpu load,power\n,,W\nlud,1200,12.5\nnw,inf,0.125\nnw,7,-3\n",
        "# workload,cpu load,power [W]\nlud,1200,12.5\n# a remark\nnw,None,0.125\nnw,7,-3\n",
        "sep=;\nworkload;cpu load;power [W]\nlud;1200;12.5\nnw;;0.125\nnw;7;-3\n",
        "workload  \"cpu load\"  power[W]\nlud   1200  12.5 \nnw   NA  0.125\n nw   7  -3\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(table) data = read_text(forms[i], &error);
        if (error)
            fail_msg("form %zu: %s", i, error->message);
        g_autofree char *text = as_csv(data);
        assert_string_equal(text, clean);
    }
}

static void bad_tables_name_the_line_and_cause(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"", "t.csv: the file is empty"},
        {"1,2.5\n3,4\n", "t.csv:1: no header"},
        {"a,b\n1,2\n3\n", "t.csv:3: the row has 1 cell, but the header on line 1 has 2"},
        {"a,b\n1,2\n\n3,4,5\n6,7\n", "t.csv:4: the row has 3 cells"},
        {"a,b\n1,2,3\n4,5,6\n", "t.csv:2: the row has 3 cells"},
        {"a,b,a\n1,2,3\n", "t.csv:1: two columns are named 'a'"},
        {"a,b\n1,2\n3,4\n\"x,2\n5,6\n", "t.csv:4: a quote is never closed"},
        {"a,b\ncaf\xE9,1\n", "t.csv:2: not UTF-8"},
        {"a\tb\n1,234\t5\n2,500\t6\n", "t.csv:2: '1,234' may be a fraction or have a thousands"},
        {"a;b\n1.234;5,5\n2.500;6\n", "t.csv:2: '1.234' may be a fraction or have a thousands"},
        {"w,a\nx,1\ny,2\nTotal,3\n", "t.csv:4: the row 'Total' sums up the others"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(read_text(cases[i][0], &error));
        assert_refused(&error, cases[i][1]);
    }
}

static void stray_text_is_told_from_names(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("job,power,time,runtime,when,big\n\n");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(text, "%s,%s,%d,%d,2024-01-02 10:00:00,\"1,234,567\"\n",
                               i % 2 ? "2mm" : "lud", i == 250 ? "12.5x" : "3.5", i, i * 37 % 11);
    GError *error = NULL;
    g_autoptr(table) data = read_text(text->str, &error);
    assert_true(table_holds_names(table_find(data, "job")));
    assert_false(table_holds_names(table_find(data, "power")));
    assert_false(table_holds_names(table_find(data, "big")));
    assert_null(table_require_numbers(data, "power", &error));
    assert_refused(&error, "t.csv:253: column 'power' needs numbers, found '12.5x'");
    assert_null(table_require_numbers(data, "big", &error));
    assert_refused(&error, "thousands separators");
    assert_null(table_require(data, "powr", &error));
    assert_refused(&error, "did you mean 'power'?");
    assert_true(table_holds_time(table_find(data, "time")) &&
                table_holds_time(table_find(data, "when")));
    assert_false(table_holds_time(table_find(data, "runtime")));
}

static void awkward_cells_survive_both_formats(G_GNUC_UNUSED void **state)
{
    const char *text = "'=name,power/energy-pkg/ "
                       "[W],x[0],.\n'=1+1,1,2,3\n\"\",,,\n\"a,\"\"b\"\"\nc\",0.1,1e-300,-0\n"
                       "''@x,5e+22,4,4\n\" pad \",1,1,1\n\"\",,,\n";
    g_autoptr(table) data = read_text(text, NULL);
    assert_int_equal(table_rows(data), 6);
    assert_string_equal(table_label(table_find(data, "=name"), 0), "=1+1");
    assert_string_equal(table_label(table_find(data, "=name"), 3), "'@x");
    assert_int_equal(table_line(data, 3), 6);
    ((table_column *)table_at(data, 1))->about.period_s = 0.5;
    assert_true(table_write(data, scratch_file("t.h5", NULL), NULL));
    g_autoptr(table) back = table_read(scratch_file("t.h5", NULL), NULL);
    g_autofree char *again = as_csv(back);
    assert_string_equal(again, text);
    assert_true(table_require(back, "power/energy-pkg/ [W]", NULL)->about.period_s == 0.5);
}

/* The quick paths depend on a cell's length, where its point is, and what follows it. */
static void every_shape_of_number_reads_as_strtod_does(G_GNUC_UNUSED void **state)
{
    enum { ROWS = 40000, WIDTH = 4 };
    static const uint32_t most_digits[WIDTH] = {7, 15, 19, 26};
    random_stream random = random_open((random_key){.seed = 3});
    g_autofree double *expected = g_new(double, ROWS *WIDTH);
    g_autoptr(GString) text = g_string_new("a,b,c,d\n");
    for (int i = 0; i < ROWS * WIDTH; i++) {
        size_t start = text->len;
        uint32_t digits = 1 + random_below(&random, most_digits[i % WIDTH]);
        uint32_t point = random_below(&random, 2 * digits);
        g_string_append(text, random_chance(&random, 0.1) ? "-" : "");
        for (uint32_t j = 0; j <= digits; j++) {
            g_string_append(text, j == point ? "." : "");
            if (j < digits)
                g_string_append_c(
                    text,
                    (char)('0' + (random_chance(&random, 0.2) ? 0 : random_below(&random, 10))));
        }
        expected[i] = strtod(text->str + start, NULL);
        g_string_append_c(text, i % WIDTH == WIDTH - 1 ? '\n' : ',');
    }
    assert_true(text->len > 1 << 20); /* Lines cross the reader's blocks. */
    /* Cells between commas are read by column, and cells between spaces by row. */
    for (int pass = 0; pass < 2; pass++, g_strdelimit(text->str, ",", ' ')) {
        g_autoptr(table) data = read_text(text->str, NULL);
        for (int i = 0; i < ROWS * WIDTH; i++)
            assert_memory_equal(&table_at(data, i % WIDTH)->values[i / WIDTH], &expected[i],
                                sizeof(double));
    }
}

/* Each column is long enough to settle on its decimal mark before the cell comes. */
static void cells_near_a_tie_or_near_a_number_are_told_apart(G_GNUC_UNUSED void **state)
{
    const char *numbers[] = {"9007199254740993",
                             "9007199254740995",
                             "4503599627370496.5",
                             "4503599627370497.5",
                             "1125899906842624.125",
                             "1125899906842624.375",
                             "1125899906842624.126",
                             "9999999999999999999",
                             "18446744073709551617",
                             ".00000000000000000000001",
                             "-0",
                             "5.",
                             "  7"};
    const char *others[] = {"1.2.3", "1.2345678.", "1-2", "--1",      "1/2",
                            "1:2",   "-.",         "1 2", "1\xC2\xB5"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) + G_N_ELEMENTS(others); i++) {
        bool is_number = i < G_N_ELEMENTS(numbers);
        const char *cell = is_number ? numbers[i] : others[i - G_N_ELEMENTS(numbers)];
        g_autoptr(GString) text = g_string_new("a,b\n");
        for (int row = 0; row < 2000; row++)
            g_string_append_printf(text, "1,%s\n", row == 1500 ? cell : "0.5");
        g_autoptr(table) data = read_text(text->str, NULL);
        const table_column *column = table_at(data, 1);
        if (is_number)
            assert_memory_equal(&column->values[1500], &(double){strtod(cell, NULL)},
                                sizeof(double));
        else
            assert_string_equal(table_label(column, 1500), cell);
    }
}

/* A quoted separator could make a short row seem whole. */
static void quotes_hold_across_a_long_line(G_GNUC_UNUSED void **state)
{
    for (int length = 55; length < 135; length++) {
        g_autofree char *name = g_strnfill(length, 'x');
        g_autofree char *good = g_strdup_printf("a,b\nu,1\n\"%s,y\",2\n\"v\",3\n", name);
        g_autoptr(table) data = read_text(good, NULL);
        assert_int_equal(strlen(table_label(table_at(data, 0), 1)), length + 2);
        assert_true(table_at(data, 1)->values[1] == 2 && table_at(data, 1)->values[2] == 3);
        g_autofree char *bad = g_strdup_printf("a,b\nu,1\n\"%s,2\"\nv,3\n", name);
        GError *error = NULL;
        assert_null(read_text(bad, &error));
        assert_refused(&error, "t.csv:3: the row has 1 cell");
    }
}

static void write_sample(const char *path, int version)
{
    g_autoptr(h5_file) file = h5_create(path, "sample", version);
    h5_put_group(file, "part");
    h5_put_bytes(file, "part/z", "MARKER-BYTES", 12);
    h5_put_bytes(file, "part/empty", "", 0);
    h5_set_number(file, "part", "rank", 3);
    assert_true(h5_commit(file, NULL));
}

static void hdf5_files_are_versioned_checksummed_and_replaced_whole(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_file("sample.h5", NULL);
    write_sample(path, 2);
    GError *error = NULL;
    g_autoptr(h5_file) failing = h5_create(path, "sample", 3);
    h5_put_bytes(failing, "no/such/group", "x", 1);
    assert_false(h5_commit(failing, &error));
    g_clear_error(&error);
    g_clear_pointer(&failing, h5_free);
    assert_int_not_equal(access(scratch_file("sample.h5.tmp", NULL), F_OK), 0);

    g_autoptr(h5_file) file = h5_open(path, NULL);
    assert_true(h5_expect_format(file, "sample", 2, NULL) &&
                h5_number(file, "part", "rank", 0) == 3);
    assert_false(h5_expect_format(file, "sample", 1, &error));
    assert_refused(&error, "version 2 needs a newer evowatt");
    assert_null(table_read(path, &error));
    assert_refused(&error, "this is a sample, not a table");
    g_auto(GStrv) members = h5_list(file, "part", NULL);
    assert_string_equal(members[0], "z");
    g_autoptr(GByteArray) bytes = h5_get_bytes(file, "part/z", NULL),
                          none = h5_get_bytes(file, "part/empty", NULL);
    assert_true(bytes->len == 12 && memcmp(bytes->data, "MARKER-BYTES", 12) == 0 && none->len == 0);

    g_autofree char *image = NULL;
    gsize size;
    assert_true(g_file_get_contents(path, &image, &size, NULL));
    *(char *)memmem(image, size, "MARKER", 6) ^= 1;
    assert_true(g_file_set_contents(scratch_file("flipped.h5", NULL), image, (gssize)size, NULL));
    g_autoptr(h5_file) flipped = h5_open(scratch_file("flipped.h5", NULL), NULL);
    assert_null(h5_get_bytes(flipped, "part/z", &error));
    assert_refused(&error, "damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_equal_the_clean_file),
        cmocka_unit_test(bad_tables_name_the_line_and_cause),
        cmocka_unit_test(stray_text_is_told_from_names),
        cmocka_unit_test(awkward_cells_survive_both_formats),
        cmocka_unit_test(every_shape_of_number_reads_as_strtod_does),
        cmocka_unit_test(cells_near_a_tie_or_near_a_number_are_told_apart),
        cmocka_unit_test(quotes_hold_across_a_long_line),
        cmocka_unit_test(hdf5_files_are_versioned_checksummed_and_replaced_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

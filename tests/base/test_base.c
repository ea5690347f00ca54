#include "support.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/number.h"
#include "base/random.h"

#include <math.h>

#include <sys/stat.h>
#include <unistd.h>

static void numbers_survive_printing_and_reading(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 1});
    for (int i = 0; i < 20000; i++) {
        double value = random_normal(&random) * pow(10, (int)random_below(&random, 80) - 40), back;
        char text[NUMBER_TEXT_SIZE];
        number_format(value, text);
        assert_true(number_parse(text, &back) && back == value);
        g_snprintf(text, sizeof text, "%.*g", 1 + i % 17, value);
        assert_true(number_parse(text, &back) && back == g_ascii_strtod(text, NULL));
    }
    double value;
    for (const char *const *bad = (const char *[]){"", "-", ".", "1e", "1x", "1e999", NULL}; *bad;
         bad++)
        assert_false(number_parse(*bad, &value));
}

static void durations_have_units(G_GNUC_UNUSED void **state)
{
    double seconds;
    assert_true(number_parse_duration("150h", &seconds) && seconds == 540000);
    assert_true(number_parse_duration("1h30m", &seconds) && seconds == 5400);
    assert_true(number_parse_duration("250ms", &seconds) && seconds == 0.25);
    assert_true(number_parse_duration("7", &seconds) && seconds == 7);
    assert_false(number_parse_duration("10 parsecs", &seconds));
    assert_false(number_parse_duration("-1s", &seconds));
    assert_false(number_parse_duration("", &seconds));
}

static void every_part_of_a_key_changes_the_stream(G_GNUC_UNUSED void **state)
{
    const random_key keys[] = {{.seed = 0},   {.seed = 1},       {.generation = 1}, {.stage = 1},
                               {.island = 1}, {.individual = 1}, {.purpose = 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        for (size_t j = 0; j <= i; j++) {
            random_stream a = random_open(keys[i]), b = random_open(keys[j]);
            assert_int_equal(random_bits(&a) == random_bits(&b), i == j);
        }
}

static void a_short_message_fails_without_reading_past_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bytes_put_text(bytes, "watts");
    bytes_reader whole = bytes_read(bytes);
    g_autofree char *text = bytes_take_text(&whole);
    assert_string_equal(text, "watts");
    assert_false(whole.failed);
    bytes_reader cut = bytes_read(g_byte_array_set_size(bytes, bytes->len - 1));
    g_free(bytes_take_text(&cut));
    assert_true(cut.failed);
}

static void text_files_are_checked(G_GNUC_UNUSED void **state)
{
    GError *error = NULL;
    g_autofree char *text = file_read_text(scratch_file("bom", "\xEF\xBB\xBFx"), 10, &error);
    assert_string_equal(text, "x");
    assert_null(file_read_text(scratch_file("latin", "a\n\xE9"), 10, &error));
    assert_refused(&error, "latin:2: not UTF-8");
    assert_null(file_read_text(scratch_file("long", "12345"), 4, &error));
    assert_refused(&error, "limit of 4 bytes");
}

static void a_link_is_followed_and_a_pipe_is_not_replaced(G_GNUC_UNUSED void **state)
{
    const char *real = scratch_file("real", "old"), *link = scratch_file("link", NULL);
    const char *pipe = scratch_file("pipe", NULL);
    GError *error = NULL;
    assert_true(symlink(real, link) == 0 && mkfifo(pipe, 0600) == 0);
    assert_true(file_replace(link, "new", &error));
    g_autofree char *text = file_read_text(real, 9, &error);
    assert_string_equal(text, "new");
    assert_false(file_commit(real, pipe, &error));
    assert_refused(&error, "a device or a pipe");
    assert_false(file_replace(scratch_file("absent/file", NULL), "new", &error));
    assert_refused(&error, "there is no folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_survive_printing_and_reading),
        cmocka_unit_test(durations_have_units),
        cmocka_unit_test(every_part_of_a_key_changes_the_stream),
        cmocka_unit_test(a_short_message_fails_without_reading_past_it),
        cmocka_unit_test(text_files_are_checked),
        cmocka_unit_test(a_link_is_followed_and_a_pipe_is_not_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support.h"

#include "table/table.h"

static const char text[] = "a [W],workload\n1,x\n2,y\n3,x\n";

static void no_flipped_bit_gives_another_table(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_file("table.h5", NULL), *again = scratch_file("again.csv", NULL);
    g_autoptr(table) original = table_read(scratch_file("table.csv", text), NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0, noticed = 0;
    assert_true(table_write(original, path, NULL) &&
                g_file_get_contents(path, &bytes, &size, NULL));
    for (size_t at = 0; at < size; at += 3) {
        bytes[at] ^= (char)(1 << at % 8);
        assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0666, NULL));
        bytes[at] ^= (char)(1 << at % 8);
        g_autoptr(table) read = table_read(path, NULL);
        g_autofree char *written = NULL;
        noticed += !read;
        if (read) {
            assert_true(table_write(read, again, NULL) &&
                        g_file_get_contents(again, &written, NULL, NULL));
            assert_string_equal(written, text);
        }
    }
    assert_true(noticed > 100); /* The rest fell on unused space. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_flipped_bit_gives_another_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

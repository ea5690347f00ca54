#include "support.h"

#include "search/checkpoint.h"

#include <math.h>

static checkpoint *example(uint64_t generations)
{
    checkpoint *self = checkpoint_new();
    self->identity = json_array();
    self->layout = json_pack("{s:i}", "islands", 1);
    self->times.elapsed_s = 0.1;
    self->record = INFINITY;
    saved_stage *stage = checkpoint_stage(self, 0);
    stage->generations = generations;
    stage->data_hash = UINT64_MAX;
    g_ptr_array_add(stage->states, g_byte_array_new_take((guint8 *)g_strdup("an island"), 10));
    return self;
}

/* Returns its generations. */
static uint64_t load_whole(const char *folder)
{
    g_autoptr(GError) damage = NULL, error = NULL;
    g_autoptr(checkpoint) found = checkpoint_load(folder, &damage, &error);
    assert_non_null(found);
    const saved_stage *stage = checkpoint_stage(found, 0);
    assert_int_equal(stage->data_hash, UINT64_MAX);
    assert_close(found->times.elapsed_s, 0.1, 0);
    assert_true(isinf(found->record));
    assert_string_equal(((GByteArray *)stage->states->pdata[0])->data, "an island");
    assert_int_equal(stage->generations, damage ? 1 : UINT64_C(1) << 40);
    return stage->generations;
}

static void no_flipped_bit_gives_a_wrong_checkpoint(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_file("checkpoint.h5", NULL);
    scratch_file("checkpoint.previous.h5", NULL);
    g_autofree char *folder = g_path_get_dirname(path), *bytes = NULL;
    g_autoptr(checkpoint) older = example(1), newer = example(UINT64_C(1) << 40);
    assert_true(checkpoint_save(older, folder, NULL) && checkpoint_save(newer, folder, NULL));
    assert_int_equal(load_whole(folder), UINT64_C(1) << 40);

    size_t size, noticed = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    for (size_t at = 0; at < size; at += 3) {
        bytes[at] ^= (char)(1 << at % 8);
        assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0666, NULL));
        bytes[at] ^= (char)(1 << at % 8);
        noticed += load_whole(folder) == 1;
    }
    assert_true(noticed > 100); /* The rest fell on unused space. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_flipped_bit_gives_a_wrong_checkpoint)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

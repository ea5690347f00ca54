/* It passes on any number of ranks, and tests/e2e/test_ranks.py runs it on several. */
#include "support.h"

#include "base/bytes.h"
#include "comm/comm.h"

static void reductions_reach_all_ranks(G_GNUC_UNUSED void **state)
{
    double most[] = {comm_rank(), -comm_rank()};
    comm_maximum(most, 2);
    assert_close(most[0], comm_size() - 1, 0);
    assert_close(most[1], 0, 0);
    uint64_t total = (UINT64_C(1) << 55) + 1;
    comm_sum(&total, 1);
    assert_int_equal(total, (uint64_t)comm_size() * ((UINT64_C(1) << 55) + 1));
}

static void the_last_ranks_error_becomes_everyones(G_GNUC_UNUSED void **state)
{
    GError *error = NULL;
    assert_true(comm_agree(&error));
    if (comm_rank() == comm_size() - 1)
        (void)error_input(&error, "no such column");
    assert_false(comm_agree(&error));
    assert_refused(&error, "no such column");
}

static void messages_of_any_size_keep_their_order(G_GNUC_UNUSED void **state)
{
    const guint sizes[] = {1 << 20, 0, 7};
    int next = (comm_rank() + 1) % comm_size(),
        last = (comm_rank() + comm_size() - 1) % comm_size();
    for (size_t m = 0; m < G_N_ELEMENTS(sizes); m++) {
        g_autoptr(GByteArray) message = g_byte_array_new();
        while (message->len < sizes[m])
            bytes_put(message, &(uint8_t){(uint8_t)comm_rank()}, 1);
        comm_send(next, message);
    }
    for (size_t m = 0; m < G_N_ELEMENTS(sizes); m++) {
        g_autoptr(GByteArray) message = comm_receive(last);
        assert_int_equal(message->len, sizes[m]);
        if (message->len)
            assert_int_equal(message->data[message->len - 1], last);
    }
}

static void all_ranks_see_what_rank_0_shares(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    comm_shared *shared = comm_shared_new(1000, &error);
    char *memory = comm_shared_memory(shared);
    assert_int_equal((uintptr_t)memory % 64, 0);
    if (comm_rank() == 0)
        memory[999] = 'w';
    comm_shared_publish(shared);
    assert_int_equal(memory[999], 'w');
    comm_shared_free(shared);
}

static void report_loss(int rank, G_GNUC_UNUSED double silent_s)
{
    g_printerr("rank %d was taken for lost\n", rank);
}

/* A lost rank would abort the test. */
static void a_rank_that_keeps_the_others_waiting_is_not_lost(G_GNUC_UNUSED void **state)
{
    assert_true(comm_watch(1, report_loss));
    if (comm_rank() == 1)
        g_usleep(2 * G_USEC_PER_SEC);
    GError *error = NULL;
    assert_true(comm_agree(&error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_reach_all_ranks),
        cmocka_unit_test(the_last_ranks_error_becomes_everyones),
        cmocka_unit_test(messages_of_any_size_keep_their_order),
        cmocka_unit_test(all_ranks_see_what_rank_0_shares),
        cmocka_unit_test(a_rank_that_keeps_the_others_waiting_is_not_lost),
    };
    int failures = comm_start(NULL) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    comm_finish();
    return failures;
}

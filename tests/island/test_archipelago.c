/* With a toy evolver whose state is a checksum of all that happened to it. It passes on any number
 * of ranks, and tests/e2e/test_ranks.py runs it on several. */
#include "support.h"

#include "base/threads.h"
#include "island/archipelago.h"

enum { ISLANDS = 5, INTERVAL = 4, MOST_ARRIVALS = 64 };

typedef struct {
    uint64_t from, to, exchange;
    uint64_t sent_after, taken_after; /* Generations. */
} arrival;

typedef struct {
    uint64_t number, generations, checksum, count;
    arrival arrivals[MOST_ARRIVALS];
} toy;

/* Island 1 gives up when it gets to this generation. */
static uint64_t failing_generation = UINT64_MAX;

static void *toy_new(G_GNUC_UNUSED evolver *method, uint32_t number)
{
    toy *self = g_new0(toy, 1);
    self->number = number;
    return self;
}

static bool toy_step(void *island, uint64_t generation, G_GNUC_UNUSED const deadline *limit)
{
    toy *self = island;
    self->generations++;
    self->checksum = bytes_mix(self->checksum, generation * ISLANDS + self->number);
    return self->number != 1 || generation != failing_generation;
}

static island_status toy_status(const void *island)
{
    const toy *self = island;
    return (island_status){.best_error =
                               10.0 - (double)self->number + 1.0 / (double)self->generations,
                           .evaluations = self->generations << 32};
}

static void toy_emigrate(void *island, uint64_t exchange, uint32_t to, GByteArray *out)
{
    const toy *self = island;
    bytes_put(out, &(arrival){self->number, to, exchange, self->generations, 0}, sizeof(arrival));
    bytes_put_u64(out, self->checksum);
}

static void toy_immigrate(void *island, uint32_t from, bytes_reader *in)
{
    toy *self = island;
    arrival *latest = &self->arrivals[self->count++ % MOST_ARRIVALS];
    bytes_take(in, latest, sizeof *latest);
    latest->taken_after = self->generations;
    self->checksum = bytes_mix(self->checksum, bytes_take_u64(in));
    if (in->failed || in->left || latest->from != from)
        g_error("a message is not as it was sent");
}

static void toy_pack(const void *island, GByteArray *out)
{
    bytes_put(out, island, sizeof(toy));
}

static void toy_unpack(void *island, bytes_reader *in)
{
    bytes_take(in, island, sizeof(toy));
}

static size_t all_to_all(G_GNUC_UNUSED const evolver *method, G_GNUC_UNUSED uint64_t exchange,
                         G_GNUC_UNUSED uint32_t island, bool outgoing, uint32_t *peers)
{
    for (uint32_t i = 0; i < ISLANDS; i++)
        peers[i] = outgoing ? i : ISLANDS - 1 - i;
    return ISLANDS;
}

static evolver_class class = {.island_new = toy_new,
                              .island_free = g_free,
                              .step = toy_step,
                              .status = toy_status,
                              .emigrate = toy_emigrate,
                              .immigrate = toy_immigrate,
                              .pack = toy_pack,
                              .unpack = toy_unpack,
                              .finalists = toy_pack};
static evolver method = {&class, {.seed = 3, .island_count = ISLANDS}};
static const deadline never = {G_MAXINT64, NULL};

static archipelago *evolved(topology routes, uint64_t generations)
{
    archipelago *islands = archipelago_new(&method, (migration){routes, INTERVAL});
    archipelago_advance(islands, generations, &never);
    return islands;
}

/* Every rank gets every island. */
static GByteArray *gather(archipelago *islands, gathered what)
{
    g_autoptr(GPtrArray) parts = archipelago_gather(islands, what);
    GByteArray *all = g_byte_array_new();
    for (guint i = 0; i < parts->len; i++)
        bytes_put(all, ((GByteArray *)parts->pdata[i])->data, ((GByteArray *)parts->pdata[i])->len);
    comm_broadcast(all);
    return all;
}

static void run_toys(topology routes, uint64_t generations, toy toys[ISLANDS])
{
    g_autoptr(archipelago) islands = evolved(routes, generations);
    g_autoptr(GByteArray) all = gather(islands, GATHER_FINALISTS);
    assert_int_equal(all->len, ISLANDS * sizeof(toy));
    memcpy(toys, all->data, all->len);
}

static void assert_as_unbroken(archipelago *islands, uint64_t generations)
{
    g_autoptr(archipelago) unbroken = evolved(TOPOLOGY_RANDOM, generations);
    g_autoptr(GByteArray) expected = gather(unbroken, GATHER_STATE);
    g_autoptr(GByteArray) found = gather(islands, GATHER_STATE);
    assert_int_equal(found->len, expected->len);
    assert_memory_equal(found->data, expected->data, expected->len);
}

static void ring_migrants_arrive_one_exchange_later(G_GNUC_UNUSED void **state)
{
    toy toys[ISLANDS];
    run_toys(TOPOLOGY_RING, 5 * INTERVAL + 1, toys);
    for (uint64_t i = 0; i < ISLANDS; i++) {
        assert_int_equal(toys[i].count, 4);
        for (uint64_t e = 1; e <= 4; e++) {
            arrival expected = {(i + ISLANDS - 1) % ISLANDS, i, e, e * INTERVAL,
                                (e + 1) * INTERVAL};
            assert_memory_equal(&toys[i].arrivals[e - 1], &expected, sizeof expected);
        }
    }
    run_toys(TOPOLOGY_NONE, 5 * INTERVAL + 1, toys);
    for (size_t i = 0; i < ISLANDS; i++)
        assert_int_equal(toys[i].count, 0);
}

static void random_routes_vary_and_leave_no_island_out(G_GNUC_UNUSED void **state)
{
    toy toys[ISLANDS];
    run_toys(TOPOLOGY_RANDOM, 41 * INTERVAL + 1, toys);
    unsigned heard_by_0 = 0;
    for (size_t e = 0; e < 40; e++) {
        unsigned senders = 0;
        for (size_t i = 0; i < ISLANDS; i++) {
            assert_int_equal(toys[i].arrivals[e].to, i);
            assert_int_equal(toys[i].arrivals[e].exchange, e + 1);
            senders |= 1U << toys[i].arrivals[e].from;
        }
        assert_int_equal(senders, (1U << ISLANDS) - 1);
        heard_by_0 |= 1U << toys[0].arrivals[e].from;
    }
    assert_int_equal(heard_by_0, (1U << ISLANDS) - 2);
}

static void a_method_may_have_its_own_routes_and_no_delay(G_GNUC_UNUSED void **state)
{
    class.routes = all_to_all;
    class.synchronous = true;
    toy toys[ISLANDS];
    run_toys(TOPOLOGY_RING, 2 * INTERVAL + 1, toys);
    class.routes = NULL;
    class.synchronous = false;
    for (uint64_t i = 0; i < ISLANDS; i++) {
        assert_int_equal(toys[i].count, 2 * ISLANDS);
        for (uint64_t a = 0; a < toys[i].count; a++) {
            uint64_t e = 1 + a / ISLANDS;
            arrival expected = {ISLANDS - 1 - a % ISLANDS, i, e, e * INTERVAL, e * INTERVAL};
            assert_memory_equal(&toys[i].arrivals[a], &expected, sizeof expected);
        }
    }
}

static void packing_at_any_generation_changes_nothing(G_GNUC_UNUSED void **state)
{
    for (int synchronous = 1; synchronous >= 0; synchronous--)
        for (uint64_t pause = 1; pause <= 3 * INTERVAL + 1; pause++) {
            class.synchronous = synchronous;
            g_autoptr(archipelago) before = evolved(TOPOLOGY_RANDOM, pause);
            g_autoptr(GPtrArray) states = archipelago_gather(before, GATHER_STATE);
            g_autoptr(archipelago) after = evolved(TOPOLOGY_RANDOM, 0);
            g_autoptr(GError) error = NULL;
            assert_true(archipelago_restore(after, states, pause, &error));
            archipelago_advance(after, 22, &never);
            assert_as_unbroken(after, 22);
        }
}

static void a_state_of_the_wrong_length_is_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(archipelago) islands = evolved(TOPOLOGY_RING, 9);
    g_autoptr(GPtrArray) states = archipelago_gather(islands, GATHER_STATE);
    if (states->len)
        g_byte_array_set_size(states->pdata[3], ((GByteArray *)states->pdata[3])->len - 1);
    GError *error = NULL;
    assert_false(archipelago_restore(islands, states, 9, &error));
    assert_refused(&error, "island 3");
}

static void a_leg_that_one_island_gives_up_is_undone_on_all(G_GNUC_UNUSED void **state)
{
    for (uint64_t start = 0; start <= 2 * INTERVAL + 1; start++) {
        g_autoptr(archipelago) islands = evolved(TOPOLOGY_RANDOM, start);
        failing_generation = 3 * INTERVAL - 1;
        assert_int_equal(archipelago_advance(islands, 30, &never).generations, start);
        failing_generation = UINT64_MAX;
        assert_as_unbroken(islands, start);
        assert_int_equal(archipelago_advance(islands, 30, &never).generations, 30);
        assert_as_unbroken(islands, 30);
    }
}

static void all_ranks_learn_the_totals_and_of_a_signal(G_GNUC_UNUSED void **state)
{
    g_autoptr(archipelago) islands = evolved(TOPOLOGY_RING, 0);
    archipelago_state now = archipelago_advance(islands, 8, &never);
    assert_false(now.interrupted);
    assert_int_equal(now.evaluations, ISLANDS * (UINT64_C(8) << 32));
    assert_close(now.best_error, 10 - (ISLANDS - 1) + 1 / 8.0, 0);

    volatile sig_atomic_t signalled = comm_rank() == 0;
    now = archipelago_advance(islands, 20, &(deadline){G_MAXINT64, &signalled});
    assert_true(now.interrupted);
    assert_int_equal(now.generations, 8);
}

static void history_stays_bounded_and_even(G_GNUC_UNUSED void **state)
{
    g_autofree history *past = g_new0(history, 1);
    for (uint64_t generation = 0; generation < 100000; generation++)
        history_add(past, generation, (island_status){0});
    assert_in_range(past->count, HISTORY_LENGTH / 2, HISTORY_LENGTH + 1);
    for (uint64_t e = 0; e + 1 < past->count; e++)
        assert_int_equal(past->entries[e].generation, e << past->thinning);
    assert_int_equal(past->entries[past->count - 1].generation, 99999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ring_migrants_arrive_one_exchange_later),
        cmocka_unit_test(random_routes_vary_and_leave_no_island_out),
        cmocka_unit_test(a_method_may_have_its_own_routes_and_no_delay),
        cmocka_unit_test(packing_at_any_generation_changes_nothing),
        cmocka_unit_test(a_state_of_the_wrong_length_is_refused),
        cmocka_unit_test(a_leg_that_one_island_gives_up_is_undone_on_all),
        cmocka_unit_test(all_ranks_learn_the_totals_and_of_a_signal),
        cmocka_unit_test(history_stays_bounded_and_even),
    };
    threads_set(1);
    int failures = comm_start(NULL) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    comm_finish();
    return failures;
}

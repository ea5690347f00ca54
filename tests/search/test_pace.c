#include "support.h"

#include "search/pace.h"

/* Its generations take 0.01 s each. */
static const pace endless = {.most_generations = UINT64_MAX,
                             .budget_s = INFINITY,
                             .stalled_s = INFINITY,
                             .exchange_interval = 10,
                             .allocation_s = INFINITY,
                             .checkpoint_s = INFINITY,
                             .ranks = 1000,
                             .leg_generations = 1000,
                             .leg_s = 10};

static pace_order after(uint64_t generations, const pace *rules, double now_s)
{
    return pace_next(rules, now_s,
                     &(archipelago_state){.generations = generations, .best_error = 1});
}

static void legs_start_short_and_are_bounded(G_GNUC_UNUSED void **state)
{
    pace rules = endless;
    assert_int_equal(after(5000, &rules, 0).until, 7000);
    rules.checkpoint_s = 3;
    assert_int_equal(after(5000, &rules, 0).until, 5300);
    assert_int_equal(after(5000, &rules, 3).action, PACE_SAVE);
    rules.checkpoint_generations = 5000;
    assert_int_equal(after(5000, &rules, 4).until, 5001);
    rules.most_generations = 5007;
    assert_int_equal(after(5000, &rules, 0).until, 5007);
    rules.leg_generations = 0;
    assert_int_equal(after(5000, &rules, 0).until, 5001);
}

static void a_long_table_leaves_time_to_finish(G_GNUC_UNUSED void **state)
{
    assert_close(pace_budget(30, 1, 0, 1, pace_pass(1000, 20, 0)), 30, 1e-4);
    assert_close(pace_budget(30, 1, 0, 1, pace_pass(10000000, 20, 0)), 28, 1e-9);
    assert_close(pace_budget(30, 0.5, 0, 2, pace_pass(10000000, 20, 0)), 12, 1e-9);
    assert_close(pace_budget(30, 1, 1, 2, pace_pass(10000000, 20, 0)), 28, 1e-9);
    assert_close(pace_budget(30, 1, 0, 1, pace_pass(1000000, 420, 0)), 29, 1e-9);
    assert_close(pace_budget(30, 1, 0, 1, pace_pass(1000000, 420, 25)), 24.8, 1e-9);
    assert_close(pace_budget(2, 1, 0, 1, pace_pass(10000000, 20, 0)), 0.5, 1e-9);
}

static void the_first_generation_outlasts_the_budget(G_GNUC_UNUSED void **state)
{
    pace rules = endless;
    rules.budget_s = 1;
    assert_int_equal(after(0, &rules, 2).action, PACE_EVOLVE);
    assert_true(isinf(after(0, &rules, 2).cut_s));
    assert_int_equal(after(1, &rules, 2).action, PACE_FINISH);
    assert_close(after(1, &rules, 0.25).cut_s, 0.75, 0);
}

static void a_long_generation_is_not_begun_too_late(G_GNUC_UNUSED void **state)
{
    pace rules = endless;
    rules.leg_generations = 1;
    rules.leg_s = 600;
    rules.allocation_s = 3600;
    assert_int_equal(after(4, &rules, 2400).until, 5);
    assert_int_equal(after(5, &rules, 3000).action, PACE_ALLOCATION_ENDS);
}

static void a_goal_is_tested_at_each_exchange_and_only_there(G_GNUC_UNUSED void **state)
{
    pace rules = endless;
    rules.goal_error = 0.5;
    assert_int_equal(after(20, &rules, 0).until, 30);
    rules.goal_error = 2;
    assert_int_equal(after(23, &rules, 0).until, 30);
    assert_int_equal(after(30, &rules, 0).action, PACE_FINISH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(legs_start_short_and_are_bounded),
        cmocka_unit_test(a_long_table_leaves_time_to_finish),
        cmocka_unit_test(the_first_generation_outlasts_the_budget),
        cmocka_unit_test(a_long_generation_is_not_begun_too_late),
        cmocka_unit_test(a_goal_is_tested_at_each_exchange_and_only_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <math.h>

#include "compare/statistics.h"
#include "tests/support/testing.h"

#define SERIES(...) ((Series){(const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)})

static const double EXACT = 1e-12;

TEST(the_mean_and_the_median)
{
    assert_near(statistics_mean(SERIES(9, 1, 2)), 4, EXACT);
    assert_near(statistics_median(SERIES(9, 1, 2)), 2, EXACT);
    assert_near(statistics_median(SERIES(9, 1, 4, 2)), 3, EXACT);
    assert_near(statistics_quantile(SERIES(9, 1, 4, 2), 0.75), 5.25, EXACT);
    assert_near(statistics_quantile(SERIES(9, 1, 4, 2), 1), 9, EXACT);
    assert_near(statistics_mean((Series){0}), 0, EXACT);
    assert_near(statistics_median((Series){0}), 0, EXACT);
}

TEST(pooled_variance_ignores_the_gap_between_the_groups)
{
    assert_near(statistics_pooled_variance(SERIES(1, 2, 3), SERIES(100, 104)), 10.0 / 3, EXACT);
    assert_near(statistics_pooled_variance(SERIES(1), SERIES(100)), 0, EXACT);
}

TEST(the_root_of_a_small_share_varies_as_predicted_whatever_its_size)
{
    enum { DRAWS = 1000, SAMPLES = 1000 };
    uint64_t seed = 1;
    for (uint32_t percent = 2; percent <= 8; percent *= 2) {
        double roots[DRAWS];
        for (size_t draw = 0; draw < DRAWS; draw++) {
            double hits = 0;
            for (size_t i = 0; i < SAMPLES; i++)
                hits += testing_random(&seed, 100) < percent;
            roots[draw] = sqrt(hits / SAMPLES);
        }
        double measured =
            statistics_pooled_variance((Series){roots, DRAWS / 2}, (Series){roots + DRAWS / 2, DRAWS / 2});
        assert_near(measured / statistics_root_variance(SAMPLES), 1, 0.2);
    }
}

TEST(a_wild_value_does_not_move_the_robust_deviation)
{
    assert_near(statistics_robust_deviation(SERIES(-0.6745, 0.1, 1000)), 1, EXACT);
}

TEST(blocks_cover_every_value_once)
{
    double means[2];
    statistics_block_means(SERIES(1, 3, 10, 20, 30), means, 2);
    assert_near(means[0], 2, EXACT);
    assert_near(means[1], 20, EXACT);
}

TEST(kendalls_tau_counts_pairs_in_order)
{
    assert_near(statistics_kendall_tau(SERIES(1, 2, 30, 400)), 1, EXACT);
    assert_near(statistics_kendall_tau(SERIES(3, 2, 1)), -1, EXACT);
    assert_near(statistics_kendall_tau(SERIES(1, 3, 2, 4)), 4.0 / 6, EXACT);
    assert_near(statistics_kendall_tau(SERIES(5, 5, 5)), 0, EXACT);
}

TEST(the_best_split_is_where_the_level_changes)
{
    assert_int_equal(statistics_best_split(SERIES(1, 2, 1, 2, 1, 9, 8)), 5);
    assert_int_equal(statistics_best_split(SERIES(9, 1, 2, 1)), 1);
    assert_int_equal(statistics_best_split(SERIES(9)), 0);
}

TEST(a_line_through_a_series)
{
    Line line = statistics_fit_series(SERIES(1, 3, 2, 6));
    assert_near(line.slope, 1.4, EXACT);
    assert_near(line.squares, 4.2, EXACT);
    assert_near(line.slope_error, sqrt(4.2 / 2 / 5), EXACT);
}

TEST(an_uncertain_point_hardly_moves_a_line)
{
    Line line = statistics_fit_line((const Point[]){{0, 0, 0.5}, {1, 2, 0.5}, {2, 100, 1e12}}, 3);
    assert_near(line.slope, 2, 1e-6);
    assert_near(line.slope_error, 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mean_and_the_median),
        cmocka_unit_test(pooled_variance_ignores_the_gap_between_the_groups),
        cmocka_unit_test(the_root_of_a_small_share_varies_as_predicted_whatever_its_size),
        cmocka_unit_test(a_wild_value_does_not_move_the_robust_deviation),
        cmocka_unit_test(blocks_cover_every_value_once),
        cmocka_unit_test(kendalls_tau_counts_pairs_in_order),
        cmocka_unit_test(the_best_split_is_where_the_level_changes),
        cmocka_unit_test(a_line_through_a_series),
        cmocka_unit_test(an_uncertain_point_hardly_moves_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

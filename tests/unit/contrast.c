#include "campaign/contrast.h"
#include "support/test.h"

#include <math.h>

enum { RUNS = 4 };
#define FAILED (-1.0F)

/* Of two trials with one delay for each run. A failed run has measured a delay of 1. */
static const ws_standing *standings_of(const float delays[2][RUNS], size_t groups) {
    ws_sample samples[2][RUNS];
    for (size_t trial = 0; trial < 2; trial++) {
        for (size_t run = 0; run < RUNS; run++) {
            float delay = delays[trial][run];
            samples[trial][run] = ws_sample_of_nothing(delay < 0 ? WS_FAILED : WS_FINISHED);
            samples[trial][run].values[WS_METRIC_DELAY_P99] = fabsf(delay);
        }
    }
    const ws_trial trials[] = {{.samples = samples[0]}, {.samples = samples[1]}};
    return test_keep(
        ws_contrast(trials, 2, &(ws_suite){.groups.count = groups, .runs_each = RUNS / groups}));
}

/* The differences are 1 2 3 6, with a variance of 14/3. The runs' own spread plays no part. */
TEST(the_interval_is_that_of_the_paired_differences) {
    static const float delays[2][RUNS] = {{10, 200, 3000, 40}, {11, 202, 3003, 46}};
    const ws_figure figure = standings_of(delays, 1)[3].figures[WS_METRIC_DELAY_P99];
    assert_true(fabs(figure.mean - 815.5) < 1e-9);
    assert_true(fabs(figure.difference - 3) < 1e-9);
    assert_true(fabs(figure.margin - 3.182 * sqrt(14.0 / 3 / 4)) < 1e-9);
}

TEST(what_differs_between_groups_is_not_chance) {
    static const float delays[2][RUNS] = {{10, 10, 10, 10}, {12, 20, 12, 20}};
    const ws_figure figure = standings_of(delays, 2)[5].figures[WS_METRIC_DELAY_P99];
    assert_true(fabs(figure.difference - 6) < 1e-9);
    assert_true(figure.margin < 1e-9);
}

TEST(an_unfinished_run_is_charged_and_one_that_nobody_finished_is_left_out) {
    static const float delays[2][RUNS] = {{10, 70, FAILED, FAILED}, {10, FAILED, 40, FAILED}};
    const ws_standing *standings = standings_of(delays, 1);
    for (size_t trial = 0; trial < 2; trial++) {
        const ws_standing *whole = &standings[2 * trial + 1];
        assert_int_equal(whole->fates[WS_FAILED], 2);
        assert_int_equal(whole->let_down, trial);
        assert_int_equal(whole->figures[WS_METRIC_DELAY_P99].runs, 3);
        assert_true(fabs(whole->figures[WS_METRIC_DELAY_P99].mean - 40) < 1e-9);
        assert_true(fabs(whole->figures[WS_METRIC_FINDINGS].mean - 0.5) < 1e-9);
    }
}

TEST(quantiles_are_within_a_bucket_at_any_size) {
    static ws_histogram histogram;
    static ws_histogram all;
    for (uint64_t unit = 1; unit < UINT64_MAX / 2000; unit *= 7) {
        for (uint64_t i = 1; i <= 1000; i++) ws_histogram_add(&histogram, i * unit, 1);
        ws_quantiles quantiles = ws_histogram_drain(&histogram, &all);
        assert_true(quantiles.median >= 500 * unit && quantiles.median <= 508 * unit);
        assert_true(quantiles.p99 >= 990 * unit);
        assert_true(quantiles.worst == 1000 * unit);
    }
}

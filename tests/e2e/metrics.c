/* Each value here is worked out from its definition in docs/comparing.md. A poll takes 10us. */
#include "support/test.h"

#include <math.h>

/* The second executor's mean. */
static double measured(const char *executor, const char *scenario, const char *metric) {
    test_result result = WAKESIM("compare", "fifo", executor, write_file("s.wks", scenario),
                                 "--runs", "3", "--json");
    assert_status(result, 0);
    double mean = NAN;
    json_t *second = json_array_get(json_object_get(result.json, "executors"), 1);
    json_unpack(second, "{s{s{sF}}}", "metrics", metric, "mean", &mean);
    return mean;
}

#define assert_metric(executor, scenario, metric, expected)                                        \
    assert_true(fabs(measured(executor, scenario, metric) - (expected)) <= 1e-5 * (expected))

static const char three_tasks[] = "task a; yield 2\ntask b; yield 2\ntask c\n";

/* The polls are a b c a b a b, after waits of 0 1 2 2 2 1 1. */
TEST(delays_under_round_robin) {
    assert_metric("fifo", three_tasks, "delay-median", 1);
    assert_metric("fifo", three_tasks, "delay-worst", 2);
    assert_metric("fifo", three_tasks, "delay-time-median", 10e3);
    assert_metric("fifo", three_tasks, "delay-time-worst", 20e3);
    assert_metric("fifo", three_tasks, "completion-time", 70e3);
    assert_metric("fifo", three_tasks, "findings", 0);
    const double b = 1 + 4.0 / 3;
    assert_metric("fifo", three_tasks, "fairness",
                  (2 + b + 3) * (2 + b + 3) / (3 * (4 + b * b + 9)));
}

/* The polls are a a a b b b c, after waits of 0 0 0 3 0 0 6. */
TEST(delays_when_a_task_keeps_its_turn) {
    assert_metric("front-requeue", three_tasks, "delay-median", 0);
    assert_metric("front-requeue", three_tasks, "delay-p99", 6);
    assert_metric("front-requeue", three_tasks, "fairness", 100.0 / (3 * (1 + 4 + 49)));
    assert_metric("front-requeue", three_tasks, "findings", 1);
}

/* Only b's first wait is long. It is the 99th percentile of 99 waits, and not of 100. */
TEST(p99_is_by_nearest_rank) {
    const char *of_99 = "task a; compute 1ms\ntask b; yield 97\n";
    const char *of_100 = "task a; compute 1ms\ntask b; yield 98\n";
    assert_metric("fifo", of_99, "delay-p99", 1);
    assert_metric("fifo", of_99, "delay-time-p99", 1010e3);
    assert_metric("fifo", of_100, "delay-p99", 0);
    assert_metric("fifo", of_100, "delay-time-p99", 0);
    assert_metric("fifo", of_100, "delay-time-worst", 1010e3);
}

TEST(waste_is_spinning_only_when_nothing_is_owed) {
    const char *beside_work = "task a; wait e\ntask b; yield 3; fire e\n";
    assert_metric("busy-poll", beside_work, "wasted-polls", 3);
    assert_metric("busy-poll", beside_work, "spin-time", 0);
    assert_metric("busy-poll", "task a; blocking 100us", "wasted-polls", 10);
    assert_metric("busy-poll", "task a; blocking 100us", "spin-time", 100e3);
    assert_metric("fifo", "task a; blocking 100us", "wasted-polls", 0);
}

TEST(a_spin_that_the_host_skips_counts_in_full) {
    assert_metric("busy-poll", "task a; blocking 1s", "spin-time", 1e9);
    assert_metric("fifo", "task a; blocking 1s", "spin-time", 0);
}

/* A task that is being polled is dropped when the poll ends, and a parked one at once. */
TEST(cancel_to_drop_is_a_mean_over_cancelled_tasks) {
    const char *two =
        "task parked; never\ntask a; cancel parked; cancel a; cancel a; compute 30us; never";
    assert_metric("fifo", two, "cancel-to-drop", 15e3);
    assert_true(isnan(measured("fifo", three_tasks, "cancel-to-drop")));
}

TEST(a_drop_that_never_comes_counts_to_the_end) {
    assert_metric("fifo:cancel=leak", "task p; never\ntask a; cancel p; compute 1ms",
                  "cancel-to-drop", 1e6);
}

TEST(peak_memory_leaves_out_what_was_freed) {
    const char *ballast = test_format("%s:bytes=5000", plugin_path("ballast"));
    assert_metric(ballast, "task a\ntask b\ntask c", "peak-memory", 5108);
}

/* shared-flag loses the first wake, and is over in 120us where fifo takes 5ms more. */
TEST(a_run_that_fails_early_does_not_look_quick) {
    const char *scenario = "task a; blocking 100us; compute 5ms";
    assert_metric("fifo", scenario, "completion-time", 5120e3);
    assert_metric("shared-flag", scenario, "completion-time", 5120e3);
}

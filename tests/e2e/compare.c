#include "support/test.h"

#include <string.h>

static json_t *executor_at(test_result result, size_t index) {
    assert_non_null(result.json);
    return json_array_get(json_object_get(result.json, "executors"), index);
}

static json_int_t runs_with(const json_t *executor, const char *kind) {
    return json_integer_value(json_object_get(json_object_get(executor, "kinds"), kind));
}

static void assert_fits_a_terminal(const char *text) {
    for (size_t width = 0; *text; text++) {
        width = *text == '\n' ? 0 : width + ((*text & 0xc0) != 0x80);
        assert_true(width <= 100);
    }
}

TEST(it_says_what_is_wrong_with_each_built_in) {
    test_result result =
        WAKESIM("compare", "fifo", "front-requeue", "shared-flag", "busy-poll", "--runs", "30");
    assert_status(result, 0);
    assert_fits_a_terminal(result.out);
    assert_contains(result.out, "fifo: no findings.\nfront-requeue\n  starvation: it polls");
    assert_contains(result.out, "\nshared-flag\n  lost-wakeup: it does not poll");
    assert_contains(result.out, "\nbusy-poll\n  busy-spin: it keeps");
}

TEST(many_executors_with_long_names_still_fit) {
    const char *longer = "lifo-slot:cap=1,cap=2,cap=3,cap=4,cap=5,cap=6,cap=7,cap=8,cap=9";
    test_result result = WAKESIM("compare", longer, "fifo", longer, "lifo-slot:cap=1", "busy-poll",
                                 "front-requeue", "lifo-slot:cap=2", "--runs", "2");
    assert_status(result, 0);
    assert_fits_a_terminal(result.out);
    assert_contains(result.out, "lifo-slot:cap=2\n");
}

TEST(an_executor_does_not_differ_from_itself) {
    static const char *const executors[] = {"fifo", "shared-flag", "work-stealing"};
    for (size_t i = 0; i < WS_COUNT(executors); i++) {
        test_result result =
            WAKESIM("compare", executors[i], executors[i], "--runs", "6", "--json");
        assert_status(result, 0);
        assert_true(json_is_null(json_object_get(result.json, "divergence")));
        assert_int_equal(number_field(executor_at(result, 1), "reordered"), 0);
        const char *name = NULL;
        json_t *figure = NULL;
        json_object_foreach(json_object_get(executor_at(result, 1), "metrics"), name, figure) {
            double numbers[3] = {1, 1, 1};
            if (json_is_null(figure) && i == 1) continue; /* It finishes no run with a cancel. */
            json_unpack(figure, "{sF s[FF]}", "difference", numbers, "interval", numbers + 1,
                        numbers + 2);
            assert_true(numbers[0] == 0 && numbers[1] == 0 && numbers[2] == 0);
        }
    }
}

TEST(the_result_does_not_depend_on_jobs) {
    test_result one =
        WAKESIM("compare", "fifo", "shared-flag", "--runs", "11", "--json", "-j", "1");
    test_result five =
        WAKESIM("compare", "fifo", "shared-flag", "--runs", "11", "--json", "-j", "5");
    assert_status(one, 0);
    assert_string_equal(one.out, five.out);
}

TEST(options_reach_their_own_executor_and_the_victim_is_named) {
    test_result result = WAKESIM("compare", "lifo-slot:cap=3", "lifo-slot:cap=0", "--workload",
                                 "ping-pong", "--runs", "5", "--json");
    assert_int_equal(runs_with(executor_at(result, 0), "starvation"), 0);
    assert_int_equal(runs_with(executor_at(result, 1), "starvation"), 5);
    assert_contains(result.out, "task beat in ping-pong");
    json_t *finding = json_array_get(json_object_get(executor_at(result, 1), "findings"), 0);
    assert_status(WAKESIM("replay", "--exact", text_field(finding, "trace")), 1);
}

TEST(two_executors_of_one_name_keep_their_own_traces) {
    test_result result = WAKESIM("compare", "shared-flag", "shared-flag:clear=poll", "--workload",
                                 "ping-pong", "--runs", "1", "--json");
    for (size_t i = 0; i < 2; i++) {
        json_t *finding = json_array_get(json_object_get(executor_at(result, i), "findings"), 0);
        assert_int_equal(strstr(read_file(text_field(finding, "trace")), "clear=poll") != NULL, i);
    }
}

TEST(the_smallest_difference_in_order_is_shown_side_by_side) {
    test_result result = WAKESIM("compare", "fifo", "front-requeue", "--runs", "30", "--json");
    const char *scenario = text_field(json_object_get(result.json, "divergence"), "scenario");
    size_t lines = 0;
    for (const char *at = scenario; *at; at++) lines += *at == '\n';
    assert_int_equal(lines, 3);
    assert_contains(scenario, "  yield\n");

    result = WAKESIM("compare", "lifo-slot:cap=3", "lifo-slot:cap=0", "--runs", "30");
    assert_fits_a_terminal(result.out);
    assert_contains(result.out, "yield 4\n");
    assert_contains(result.out, "\n> the executor polls ");
}

/* Only one of them has block_on, so the host makes and stops its root in another way. */
TEST(a_missing_hook_is_no_difference_in_order) {
    const char *path = write_file("s.wks", "root a; never");
    test_result result =
        WAKESIM("compare", "fifo", "work-stealing", path, "--runs", "20", "--json");
    assert_int_equal(number_field(executor_at(result, 1), "reordered"), 0);
    assert_true(json_is_null(json_object_get(result.json, "divergence")));
}

static test_result gate(const char *second, const char *threshold) {
    const char *path =
        write_file("s.wks", "task a; yield 2\ntask b; yield 2\ntask c; blocking 1ms");
    return WAKESIM("compare", "fifo", second, path, "--runs", "2", "--threshold", threshold);
}

/* The worst delays are 2 and 6 polls. */
TEST(thresholds_decide_the_exit_status) {
    assert_status(gate("front-requeue", "delay-worst=200%"), 0);
    assert_status(gate("front-requeue", "delay-worst=199.5%"), 1);
    assert_status(gate("front-requeue", "delay-median=0%,fairness=5%"), 1);
    assert_status(gate("front-requeue", "findings=0%"), 1);
    assert_status(gate("fifo", "fairness=0%"), 0);
    assert_status(gate("fifo", "cancel-to-drop=10%"), 3);
}

TEST(an_executor_that_does_not_finish_keeps_no_threshold) {
    test_result result = WAKESIM("compare", "fifo", "shared-flag", "--workload", "ping-pong",
                                 "--runs", "2", "--threshold", "completion-time=1000%");
    assert_status(result, 1);
    assert_contains(result.out, "did not finish 2 runs");
}

TEST(runs_that_are_cut_short_are_counted_as_skipped) {
    const char *path = write_file("s.wks", "task a; repeat forever { yield }");
    test_result result = WAKESIM("compare", "fifo", "lifo-slot", path, "--runs", "20", "--run-size",
                                 "1000", "--threshold", "delay-p99=5%", "--json");
    assert_status(result, 3);
    assert_int_equal(number_field(executor_at(result, 1), "skipped"), 20);
    assert_int_equal(number_field(executor_at(result, 1), "finished"), 0);
}

TEST(executors_that_crash_hang_or_kill_the_process_are_survived) {
    const char *counted = build_path("tests/executors/counted.so");
    test_result result =
        WAKESIM("compare", "fifo", test_format("%s:with=asserts_one_cancel", counted),
                test_format("%s:with=spins_on_ended_head", counted), "--workload", "generated",
                "--runs", "400", "--json");
    assert_status(result, 0);
    assert_int_equal(number_field(executor_at(result, 0), "finished"), 400);
    assert_true(runs_with(executor_at(result, 1), "crash") > 0);
    assert_true(runs_with(executor_at(result, 2), "hang") > 0);

    result = WAKESIM("compare", "fifo", test_format("%s:habit=exits", plugin_path("unruly")),
                     "--workload", "cancel-storm", "--runs", "4", "--json");
    assert_status(result, 0);
    assert_int_equal(runs_with(executor_at(result, 1), "crash"), 4);
    assert_int_equal(number_field(executor_at(result, 1), "failed"), 4);
}

TEST(programs_are_compared_too) {
    const char *program = build_path("tests/programs/classics.so");
    test_result result = WAKESIM("compare", "--programs", program, program, "--runs", "300",
                                 "--json", "--", "lock_order", "2");
    assert_status(result, 0);
    assert_true(runs_with(executor_at(result, 0), "deadlock") > 0);
    assert_int_equal(runs_with(executor_at(result, 0), "deadlock"),
                     runs_with(executor_at(result, 1), "deadlock"));
}

TEST(markdown_keeps_names_as_text) {
    const char *path = write_file("<b>a|b*.wks", "task a; yield\ntask b");
    test_result result = WAKESIM("compare", "fifo", "front-requeue", path, "--workload", "hog",
                                 "--markdown", "--runs", "2");
    assert_status(result, 0);
    assert_contains(result.out, "| Runs | fifo | front-requeue |\n|---|---|---|\n");
    assert_contains(result.out, "| \\<b\\>a\\|b\\*.wks | 1 | **2 +100%±0** |\n");
}

TEST(mistakes_are_refused_with_their_cause) {
    static const char *const cases[][4] = {
        {"lifo-slto", "--runs", "1", "did you mean 'lifo-slot'"},
        {"lifo-slot:cpa=1", "--runs", "1", "did you mean 'cap'"},
        {"lifo-slot:3", "--runs", "1", "EXECUTOR:name=value"},
        {"missing.wks", "--runs", "1", "missing.wks"},
        {"fifo", "--workload", "pingpong", "did you mean 'ping-pong'"},
        {"fifo", "--threshold", "delay-p98=1%", "did you mean 'delay-p99'"},
        {"fifo", "--threshold", "delay-p99=1.1", "METRIC=N%"},
        {"fifo", "--runs", "1000000000000", "limit"},
        {"fifo", "--json", "--markdown", "standard output"}};
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        test_result result = WAKESIM("compare", "fifo", cases[i][0], cases[i][1], cases[i][2]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][3]);
    }
}

TEST(runs_that_were_not_judged_keep_no_threshold) {
    const char *forks = test_format("%s:habit=forks", plugin_path("unruly"));
    write_file("a.wks", "task a; cancel b; task b; never");
    assert_status(
        WAKESIM("compare", forks, forks, "a.wks", "--runs", "20", "--threshold", "findings=0%"), 3);
}

TEST(the_table_is_printed_though_a_trace_cannot_be_saved) {
    test_result result =
        WAKESIM("compare", "fifo", "front-requeue", "--runs", "5", "--out", write_file("file", ""));
    assert_status(result, 2);
    assert_contains(result.out, "starvation");
    assert_contains(result.err, "file/");
}

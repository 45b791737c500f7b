#include "support/verdict.h"

static const char *loop_path(const char *name) {
    return build_path(test_format("tests/executors/%s.so", name));
}

TEST(odd_habits_raise_no_alarm) {
    assert_correct_rows("manifest-loops.tsv");
}

TEST(each_slip_is_caught_once_and_shrunk) {
    assert_faulty_rows("manifest-loops.tsv", 50000);
}

TEST(a_table_that_makes_no_sense_is_refused) {
    static const char *const cases[][2] = {
        {"with=has_post_too", "either 'post', or all of 'source_new'"},
        {"with=lacks_timer_free", "'timer_free', or none"},
        {"with=lacks_stop", "both 'run_until_stopped' and 'stop'"},
        {"with=declares_late_drops", "do not apply to a ws_loop"}};
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        test_result refused = WAKESIM("check", loop_path("sources"), "-o", cases[i][0]);
        assert_status(refused, WS_EXIT_USAGE);
        assert_contains(refused.err, cases[i][1]);
    }
}

TEST(a_timer_that_is_kept_waiting_is_starved) {
    write_file("busy.wks", "task napper; sleep 1ms\ntask spinner; yield 5000\n");
    test_result starved =
        WAKESIM("run", loop_path("sources"), "busy.wks", "-o", "with=timers_only_when_idle");
    assert_status(starved, WS_EXIT_FINDINGS);
    assert_contains(starved.out, "starvation\n  Task napper set a timer");
    assert_status(WAKESIM("run", loop_path("sources"), "busy.wks"), WS_EXIT_CLEAN);

    write_file("endless.wks", "task napper; sleep 1ms\ntask spinner; repeat forever { yield }\n");
    test_result for_ever = WAKESIM("run", loop_path("sources"), "endless.wks", "--run-size", "1000",
                                   "-o", "with=timers_only_when_idle", "--json");
    assert_string_equal(finding_kinds(for_ever), "starvation");
}

TEST(a_root_that_is_kept_waiting_is_starved) {
    write_file("root.wks", "task spinner; yield until done\nroot main; fire done\n");
    test_result starved =
        WAKESIM("run", loop_path("sources"), "root.wks", "-o", "with=keeps_its_place");
    assert_status(starved, WS_EXIT_FINDINGS);
    assert_contains(starved.out, "starvation\n  Task main");
}

TEST(a_cached_clock_excuses_a_park_that_ends_late) {
    write_file("slow.wks", "root main; sleep 10ms\ntask worker; yield; compute 5ms\n");
    test_result declared =
        WAKESIM("run", loop_path("sources"), "slow.wks", "-o", "with=cached_clock");
    assert_status(declared, WS_EXIT_CLEAN);
    test_result undeclared =
        WAKESIM("run", loop_path("sources"), "slow.wks", "-o", "with=cached_clock_undeclared");
    assert_status(undeclared, WS_EXIT_FINDINGS);
    assert_contains(undeclared.out, "timer-missed");
    assert_contains(undeclared.out, "declare WS_CACHED_CLOCK");
}

/* To dawdle is to use up time slices with no sign of progress, as sorting many timers does. */
TEST(a_worker_that_is_slow_to_reach_a_timer_is_not_parked) {
    write_file("nap.wks", "task a; sleep 1ms; sleep 0ms\n");
    assert_status(
        WAKESIM("check", loop_path("workers"), "nap.wks", "-o", "with=dawdles", "--runs", "50"),
        WS_EXIT_CLEAN);
}

TEST(nor_is_the_clock_moved_past_it_after_a_long_quiet) {
    write_file("nap.wks", "task a; sleep 150ms\n");
    test_result result = WAKESIM("run", loop_path("workers"), "nap.wks", "-o", "with=dawdles");
    assert_status(result, WS_EXIT_CLEAN);
    assert_lacks(result.out, "\n152.");
}

TEST(a_loop_is_not_blamed_for_time_that_passed_before_it_was_run) {
    write_file("nap.wks", "task a; sleep 10ms; sleep 1ms\n");
    assert_status(
        WAKESIM("check", loop_path("sources"), "nap.wks", "-o", "with=dawdles", "--runs", "200"),
        WS_EXIT_CLEAN);
}

TEST(doctor_names_the_hooks_of_a_loop) {
    test_result report = WAKESIM("doctor", loop_path("sources"), "-o", "with=no_timers");
    assert_status(report, WS_EXIT_CLEAN);
    assert_contains(report.out, "sources, turn, run_until_stopped");
    assert_contains(report.out, "Without timers");
}

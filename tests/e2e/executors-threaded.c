#include "support/verdict.h"

TEST(correct_threading_raises_no_alarm) {
    assert_correct_rows("manifest-threads.tsv");
}

TEST(each_race_is_caught_once_and_shrunk) {
    assert_faulty_rows("manifest-threads.tsv", 50000);
}

static void assert_pool_is_clean(const char *with, const char *scenario) {
    assert_status(WAKESIM("check", build_path("tests/executors/pool.so"), "-o", with,
                          write_file("a.wks", scenario), "--runs", "600", "--run-size", "2000"),
                  WS_EXIT_CLEAN);
}

/* A thread may be held up for any time on its way to read the clock. */
TEST(a_timer_counts_from_when_it_has_been_set) {
    assert_pool_is_clean("with=slow_to_arm", "task a; sleep 1s");
}

TEST(a_shutdown_that_waits_for_an_endless_root_lets_later_steps_land) {
    assert_pool_is_clean("with=block_on", "root a; never; outside b; shutdown; shutdown");
}

TEST(a_thread_that_sleeps_for_a_timer_is_not_held_up_and_then_blamed) {
    assert_status(WAKESIM("check", build_path("tests/executors/inbox.so"), "-o",
                          "with=timer_threads", "-o", "and=run_hook", "--runs", "100",
                          write_file("a.wks", "task a; sleep 1ms; outside b; spawn a 113")),
                  WS_EXIT_CLEAN);
}

TEST(a_worker_that_is_held_up_on_its_way_to_a_timed_park_is_not_blamed) {
    assert_status(WAKESIM("check", build_path("tests/executors/pool.so"), "-o", "with=block_on",
                          "-o", "and=parks_for_a_length", "--runs", "20000",
                          write_file("a.wks", "task a; blocking 3ms; task b; sleep 5ms")),
                  WS_EXIT_CLEAN);
}

TEST(waiting_behind_a_slow_poll_on_its_own_worker_is_not_starvation) {
    assert_pool_is_clean("with=pinned", "task a; compute 9ms; task b; yield 800; task c; yield");
}

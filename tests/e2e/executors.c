#include "support/verdict.h"

#include <string.h>

TEST(odd_habits_raise_no_alarm) {
    assert_correct_rows("manifest.tsv");
}

TEST(each_slip_is_caught_once_and_shrunk) {
    assert_faulty_rows("manifest.tsv", 100000);
}

TEST(time_passes_for_an_executor_that_spins_instead_of_parking) {
    const char *timers = build_path("tests/executors/timers.so");
    write_file("a.wks", "root a; sleep 5ms; sleep 1.5ms; sleep 3600s; sleep 0ms");
    test_result clean =
        WAKESIM("run", timers, "a.wks", "-o", "with=never_parks", "-o", "and=milliseconds");
    assert_status(clean, WS_EXIT_CLEAN);
    assert_true(strlen(clean.out) < 4000); /* Each wait is told once. */
    test_result faulty = WAKESIM("run", timers, "a.wks", "-o", "with=never_parks", "-o",
                                 "and=zero_means_never", "--json");
    assert_string_equal(finding_kinds(faulty), "timer-missed");

    assert_status(WAKESIM("check", build_path("tests/executors/inbox.so"), "-o", "with=never_parks",
                          write_file("b.wks", "root a; blocking 1s"), "--runs", "10"),
                  WS_EXIT_CLEAN);
}

TEST(a_scenario_of_which_nothing_could_run_is_refused) {
    test_result result = WAKESIM("check", build_path("tests/executors/batches.so"), "-o",
                                 "with=root_only", write_file("a.wks", "task a; yield"));
    assert_status(result, 2);
    assert_contains(result.err, "a.wks: it has no 'root'");
}

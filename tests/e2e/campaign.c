#include "support/test.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(test_result result) {
    return strtoull(text_field(result.json, "hash"), NULL, 16);
}

TEST(a_seed_has_the_same_hash_alone_and_in_a_batch) {
    uint64_t sum = 0;
    for (int seed = 100; seed < 130; seed++) {
        const char *text = test_format("%d", seed);
        uint64_t alone = hash_of(WAKESIM("run", "lifo-slot", "--seed", text, "--json"));
        assert_int_equal(
            alone, hash_of(WAKESIM("check", "lifo-slot", "--seed", text, "--runs", "1", "--json")));
        sum += alone;
    }
    assert_int_equal(
        sum, hash_of(WAKESIM("check", "lifo-slot", "--seed", "100", "--runs", "30", "--json")));
    assert_int_not_equal(
        sum, hash_of(WAKESIM("check", "fifo", "--seed", "100", "--runs", "30", "--json")));
}

TEST(the_number_of_jobs_changes_nothing) {
    test_result one = WAKESIM("check", "shared-flag", "--runs", "1500", "--jobs", "1", "--json");
    test_result many = WAKESIM("check", "shared-flag", "--runs", "1500", "--jobs", "5", "--json");
    assert_string_equal(finding_kinds(one), "busy-spin,lost-wakeup");
    assert_int_equal(number_field(many.json, "runs"), 1500);
    assert_int_equal(hash_of(one), hash_of(many));
    assert_true(
        json_equal(json_object_get(one.json, "findings"), json_object_get(many.json, "findings")));
}

TEST(a_findings_seed_shows_it_again) {
    json_t *finding =
        finding_at(WAKESIM("check", "fifo", "-o", "cancel=leak", "--runs", "2000", "--json"), 0);
    test_result again = WAKESIM("run", "fifo", "-o", "cancel=leak", "--seed",
                                text_field(finding, "seed"), "--json");
    assert_string_equal(finding_kinds(again), "missing-drop");
    assert_string_equal(text_field(finding_at(again, 0), "fingerprint"),
                        text_field(finding, "fingerprint"));
}

TEST(a_fingerprint_does_not_depend_on_the_seeds) {
    test_result early = WAKESIM("check", "front-requeue", "--runs", "3000", "--json");
    test_result late = WAKESIM("check", "front-requeue", "--runs", "3000", "--seed",
                               "18446744073709550000", "--json");
    assert_string_equal(finding_kinds(late), "starvation");
    assert_string_equal(text_field(finding_at(early, 0), "fingerprint"),
                        text_field(finding_at(late, 0), "fingerprint"));
}

TEST(the_report_names_the_task_the_wake_and_what_happened_instead) {
    const char *path =
        write_file("gate.wks", "task waiter\n  say \"x\"; wait gate\ntask other\n  yield 3\n"
                               "outside keeper\n  fire gate\n");
    test_result report = WAKESIM("check", "shared-flag", path, "--runs", "1", "--seed", "1",
                                 "--only", "lost-wakeup", "--runs", "200", "--out", "my out");
    assert_status(report, WS_EXIT_FINDINGS);
    assert_contains(report.out,
                    "Task waiter was woken by outside keeper at 10us (`fire gate`, line 4)");
    assert_contains(report.out, "without polling waiter");
    assert_contains(report.out, "2 |   wait gate\n");
    assert_contains(report.out, "wakesim replay 'my out/lost-wakeup-");
    assert_lacks(report.out, "other");
    assert_lacks(report.out, "\033");
}

TEST(a_finding_that_a_flag_would_waive_names_it) {
    test_result late = WAKESIM("check", build_path("tests/executors/counted.so"), "-o",
                               "with=late_drops_undeclared", "--runs", "500", "--json");
    assert_contains(text_field(finding_at(late, 0), "message"), "declare WS_LATE_DROPS");
    test_result leak = WAKESIM("check", "fifo", "-o", "cancel=leak", "--runs", "500", "--json");
    assert_lacks(text_field(finding_at(leak, 0), "message"), "declare");
}

static const char *on_terminal(const char *environment) {
    return RUN("env", "TERM=xterm", environment, "script", "-qec",
               test_format("'%s' check shared-flag --runs 20000", build_path("wakesim")),
               "/dev/null")
        .out;
}

TEST(a_terminal_gets_progress_and_colour_unless_it_declines) {
    assert_contains(on_terminal("NO_COLOR="), "\033[1;31mlost-wakeup");
    assert_lacks(on_terminal("NO_COLOR=1"), "\033[1");
}

TEST(a_run_that_is_cut_short_is_never_clean) {
    const char *fine = write_file("fine.wks", "task a; yield");
    static const char *const endless[] = {
        "task a; repeat forever { yield }", "task a; repeat forever { fire e }",
        "task a; spawn b\ntask b; spawn b", "task a\noutside o; repeat forever { sleep 1ms }",
        "root a; repeat forever { sleep 1ms }"};
    for (size_t i = 0; i < WS_COUNT(endless); i++) {
        test_result result = WAKESIM("check", "fifo", fine, write_file("endless.wks", endless[i]),
                                     "--runs", "4", "--run-size", "2000", "--json");
        assert_status(result, WS_EXIT_INCONCLUSIVE);
        assert_int_equal(number_field(result.json, "cut_short"), 2);
        assert_contains(text_field(result.json, "doubt"), "--run-size");
    }
}

TEST(a_task_that_waits_through_a_run_that_is_cut_short_has_starved) {
    const char *path = write_file("s.wks", "task a; repeat forever { yield }\ntask b");
    assert_string_equal(
        finding_kinds(WAKESIM("run", "front-requeue", path, "--run-size", "500", "--json")),
        "starvation");
}

TEST(a_campaign_that_tests_nothing_is_never_clean) {
    assert_status(WAKESIM("check", "fifo", "--runs", "9", write_file("s.wks", "task a; spawn a")),
                  WS_EXIT_INCONCLUSIVE);
    assert_status(WAKESIM("check", "fifo", "--runs", "999", "--only", "timer-early"),
                  WS_EXIT_INCONCLUSIVE);
    assert_contains(WAKESIM("check", "fifo", "--runs", "999").out,
                    "Untested, for want of a chance to occur: wrong-thread, timer-missed");
}

TEST(an_executor_that_ends_its_process_is_a_finding_and_the_campaign_goes_on) {
    test_result result =
        WAKESIM("check", plugin_path("unruly"), "-o", "habit=exits", "--runs", "200", "--json");
    assert_string_equal(finding_kinds(result), "crash");
    assert_int_equal(number_field(result.json, "runs"), 200);
    json_t *finding = finding_at(result, 0);
    assert_contains(text_field(finding, "message"), "exited with status 0");
    assert_in_range(number_field(finding, "statements"), 1, 2);
    assert_true(json_is_true(json_object_get(finding, "replays")));
}

TEST(a_pointer_that_is_no_task_is_a_crash) {
    test_result result = WAKESIM("check", plugin_path("unruly"), "-o", "habit=polls-garbage",
                                 "--runs", "200", "--json");
    assert_contains(text_field(finding_at(result, 0), "message"),
                    "ws_task_poll was given a pointer that is not a task");
}

TEST(what_an_executor_prints_or_notes_cannot_spoil_the_report) {
    const char *path = write_file("s.wks", "task a; cancel a; pending");
    assert_non_null(
        WAKESIM("check", plugin_path("unruly"), "-o", "habit=chatters", "--runs", "200", "--json")
            .json);
    assert_non_null(
        WAKESIM("run", plugin_path("unruly"), path, "-o", "habit=chatters", "--json").json);
    test_result told = WAKESIM("run", plugin_path("unruly"), path, "-o", "habit=chatters");
    assert_contains(told.out, "note: cancelling a job ?[2J");
    assert_contains(told.out, "output | { noise");
}

TEST(a_large_failure_shrinks_to_its_core) {
    const char *text = "";
    for (int i = 0; i < 200; i++)
        text = test_format("%stask t%d; yield 2; sleep %dus; wait e%d; fire e%d; %s\n", text, i, i,
                           i, i + 1, i == 120 ? "cancel t150" : "hold g");
    test_result result = WAKESIM("check", "fifo", "-o", "cancel=leak", "--runs", "20", "--json",
                                 write_file("s.wks", test_format("%soutside o; fire e0", text)));
    assert_string_equal(finding_kinds(result), "missing-drop");
    assert_in_range(number_field(finding_at(result, 0), "statements"), 1, 3);
}

TEST(with_no_limit_it_stops_by_itself) {
    test_result result = WAKESIM("check", "fifo", "--json");
    assert_status(result, WS_EXIT_CLEAN);
    assert_true(number_field(result.json, "runs") > 0);
}

TEST(doctor_and_list_describe_the_built_ins) {
    test_result doctor = WAKESIM("doctor", "shared-flag");
    assert_status(doctor, WS_EXIT_CLEAN);
    assert_contains(doctor.out, "fairness    round robin");
    assert_contains(doctor.out, "found       lost-wakeup, busy-spin");
    assert_contains(doctor.out, "Without wake_after");
    assert_int_equal(json_array_size(json_object_get(WAKESIM("list", "--json").json, "executors")),
                     6);
    assert_contains(WAKESIM("list").out, "-o cancel=leak");
}

TEST(assertions_that_share_a_format_are_told_apart_by_their_words) {
    assert_string_equal(finding_kinds(WAKESIM("check", plugin_path("unruly"), "-o", "habit=asserts",
                                              "--runs", "1000", "--json")),
                        "crash,crash");
}

TEST(a_race_says_where_each_thread_was_preempted) {
    test_result report = WAKESIM("check", build_path("tests/executors/pool.so"), "-o",
                                 "with=unlocks_before_wait", "--runs", "50000", "--fail-fast");
    assert_contains(report.out, " preempts thread ");
    assert_contains(report.out, " (pool.c:");
}

TEST(an_executor_may_hash_the_addresses_of_tasks) {
    const char *const command[] = {build_path("wakesim"),
                                   "check",
                                   plugin_path("unruly"),
                                   "-o",
                                   "habit=hashes-tasks",
                                   "--runs",
                                   "500",
                                   "--json",
                                   NULL};
    assert_int_equal(hash_of(run_command(command)), hash_of(run_command(command)));
}

#ifndef TEST_SANITIZED /* A sanitizer reserves terabytes. */
TEST(an_ordinary_campaign_and_a_refusal_fit_under_caps) {
    const char *capped = "ulimit -v 200000 -t 20; exec \"$0\" \"$@\"";
    assert_status(RUN("sh", "-c", capped, build_path("wakesim"), "check", "fifo", "--runs", "5000"),
                  WS_EXIT_CLEAN);
    assert_status(
        RUN("sh", "-c", capped, build_path("wakesim"), "check", "front-requeue", "--runs", "500"),
        WS_EXIT_FINDINGS);
    assert_status(RUN("sh", "-c", capped, build_path("wakesim"), "check", "fifo", "/dev/zero"),
                  WS_EXIT_USAGE);
    assert_status(RUN("sh", "-c", capped, build_path("wakesim"), "check", "fifo", "--runs", "2",
                      write_file("s.wks", "task a; spawn b 1000000000\ntask b")),
                  WS_EXIT_INCONCLUSIVE);
}
#endif

TEST(a_root_must_be_dropped_before_block_on_returns) {
    test_result result = WAKESIM("run", plugin_path("unruly"), "-o", "habit=keeps-root",
                                 write_file("a.wks", "root main; yield"));
    assert_status(result, 1);
    assert_contains(result.out, "missing-drop");
    assert_contains(result.out, "keeping main");
}

TEST(campaigns_with_other_options_keep_their_own_traces) {
    test_result first = WAKESIM("check", "shared-flag", "--runs", "99", "--json");
    test_result second =
        WAKESIM("check", "shared-flag", "-o", "clear=poll", "--runs", "99", "--json");
    assert_string_equal(text_field(finding_at(first, 0), "fingerprint"),
                        text_field(finding_at(second, 0), "fingerprint"));
    assert_string_not_equal(text_field(finding_at(first, 0), "trace"),
                            text_field(finding_at(second, 0), "trace"));
}

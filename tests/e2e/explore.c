/* `wakesim explore` on the programs under tests/programs. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

static const char *program(const char *name) {
    return build_path(test_format("tests/programs/%s.so", name));
}

#define EXPLORE(name, runs, ...)                                                                   \
    WAKESIM("explore", program(name), "--json", "--jobs", "1", "--runs", runs, __VA_ARGS__)

static void expect(test_result result, const char *kinds, const char *part) {
    assert_status(result, strcmp(kinds, "-") != 0);
    assert_string_equal(finding_kinds(result), kinds);
    if (part) assert_contains(result.out, part);
}

TEST(memory_orders_decide_what_is_a_race) {
    static const char *const shapes[] = {"release_and_acquire",      "racy_relaxed_store",
                                         "racy_relaxed_load",        "two_fences",
                                         "racy_one_fence",           "release_sequence",
                                         "racy_broken_sequence",     "reference_count",
                                         "racy_reference_count",     "racy_readers_lock",
                                         "neighbouring_bytes",       "racy_memset",
                                         "semaphore_and_descriptor", "racy_text",
                                         "condition_on_a_stack",     "racy_condition_on_a_stack",
                                         "text_past_the_difference"};
    for (size_t i = 0; i < WS_COUNT(shapes); i++) {
        bool racy = !strncmp(shapes[i], "racy", 4);
        expect(EXPLORE("orders", "300", "--", shapes[i]), racy ? "data-race" : "-",
               racy ? "(orders.c:" : NULL);
    }
    expect(EXPLORE("orders", "5", "--", "reused_memory"), "-", NULL);
}

TEST(unseen_synchronisation_gives_no_false_race_and_hides_no_plain_one) {
    expect(EXPLORE("hidden-lock", "2000", "--", "locked"), "-", NULL);
    expect(EXPLORE("hidden-lock", "200", "--only", "data-race", "--fail-fast", "--", "unlocked"),
           "data-race", NULL);
}

TEST(a_racy_program_can_go_on_to_its_assertion_and_shows_its_output_only_then) {
    expect(EXPLORE("habits", "100", "--", "lose_an_update"), "data-race", "the variable total.");
    test_result result = EXPLORE("habits", "500", "--ignore", "data-race", "--", "lose_an_update");
    expect(result, "crash", "the total is 1");
    assert_lacks(result.out, "the total is 2");
    test_result again = WAKESIM("replay", text_field(finding_at(result, 0), "trace"), "--json");
    assert_string_equal(text_field(again.json, "status"), "reproduced");
}

TEST(each_mishap_is_told_with_its_place) {
    static const char *const cases[][4] = {
        {"exit_badly_if_overtaken", "200", "crash", "exited with status 7"},
        {"miss_a_signal", "1000", "deadlock", "a condition variable in miss_a_signal (habits.c:"},
        {"join_twice", "10", "crash", "Thread 2 was joined again"},
        {"measure_freed_text", "1", "use-after-free", "read in measure_freed_text"},
        {"write_past_the_end", "1", "crash", "written to in write_past_the_end"},
        {"destroy_before_the_signal", "200", "use-after-free", "used in signal_without_lock"},
        {"destroy_before_the_join", "50", "use-after-free", "destroyed in destroy_before_the_join"},
        {"forget_to_initialise", "1", "crash", "A semaphore was used that was never"},
        {"copy_past_the_end", "1", "crash", "was read past its end"},
        {"unlock_twice", "1", "crash", "that no thread held"},
        {"trust_a_wakeup", "1000", "crash", "An assertion failed: flag"},
        {"use_what_another_frees", "500", "data-race,use-after-free", "freed in take_and_free"},
        {"expect_a_nap_to_outlast_work", "500", "crash", "An assertion failed"},
        {"deadlock_beside_a_ticker", "2", "deadlock", "a mutex held by thread 0"},
        {"spin_for_ever", "1", "hang", "thread 0 spins in spin_for_ever"},
        {"poll_for_ever", "1", "deadlock", "in poll_for_ever"}};
    for (size_t i = 0; i < WS_COUNT(cases); i++)
        expect(EXPLORE("habits", cases[i][1], "--", cases[i][0]), cases[i][2], cases[i][3]);
    expect(EXPLORE("plain/habits", "1", "--", "write_past_the_end"), "crash", "past its end");
}

TEST(slow_and_odd_programs_are_clean) {
    setenv("RUST_BACKTRACE", "1", 1);
    static const char *const shapes[] = {
        "spin_on_a_sleeper",       "work_at_length",          "work_within_a_timeout",
        "start_many_in_turn",      "change_the_environment",  "use_a_thread_from_a_constructor",
        "leave_before_the_others", "use_all_of_a_grown_block"};
    for (size_t i = 0; i < WS_COUNT(shapes); i++)
        expect(EXPLORE("habits", "8", "--", shapes[i]), "-", NULL);
}

TEST(a_run_may_have_a_thread_for_each_task_or_timer) {
    expect(EXPLORE("plain/habits", "1", "--", "start_thousands"), "-", NULL);
}

TEST(what_cannot_be_controlled_is_never_clean) {
    test_result result = EXPLORE("habits", "3", "--", "open_a_socket");
    assert_status(result, 3);
    assert_contains(result.out, "called socket");
    result = EXPLORE("plain/habits", "1", "--strategy", "lockstep", "--", "spin_for_ever");
    assert_status(result, 3);
    assert_contains(result.out, "uninstrumented");
}

TEST(slow_work_is_not_taken_for_a_hang_that_has_been_seen_elsewhere) {
    test_result result = EXPLORE("habits", "6", "--seed", "2", "--", "hang_or_fail_slowly");
    expect(result, "crash,hang", NULL);
    assert_lacks(result.out, "\"replays\": false");
}

TEST(a_hang_is_not_shrunk_into_a_run_that_is_only_slow) {
    expect(EXPLORE("habits", "6", "--", "hang_or_be_slow"), "hang", "\"replays\": true");
}

TEST(a_program_that_never_ends_is_told_with_its_place) {
    test_result result = EXPLORE("habits", "1", "--", "count_for_ever");
    assert_status(result, 3);
    assert_contains(text_field(result.json, "doubt"), "in count_for_ever (habits.c:");
    result = EXPLORE("habits", "1", "--", "wait_beside_a_ticker");
    assert_contains(text_field(result.json, "doubt"),
                    "thread 0 still waits for a condition variable, in wait_beside_a_ticker");
}

TEST(an_option_that_the_program_does_not_read_is_refused) {
    test_result result = EXPLORE("habits", "1", "-o", "workers=2", "--", "lose_an_update");
    assert_status(result, 2);
    assert_contains(result.err, "reads no option named 'workers'");
}

TEST(the_portfolio_finds_the_classics_among_a_hundred_threads) {
    static const char *const shapes[][2] = {
        {"reorder", "crash"},    {"two_stage", "crash"},     {"check_then_act", "crash"},
        {"wrong_lock", "crash"}, {"lock_order", "deadlock"}, {"philosophers", "deadlock"}};
    for (size_t i = 0; i < WS_COUNT(shapes); i++)
        expect(EXPLORE("classics", "2000", "--fail-fast", "--", shapes[i][0], "100"), shapes[i][1],
               NULL);
    expect(EXPLORE("classics", "300", "--strategy", "uniform", "--", "reorder", "100"), "-", NULL);
}

TEST(every_strategy_finds_a_small_bug_and_passes_a_spin) {
    static const char *const names[] = {"uniform", "rare", "pct", "pos", "surw", "lockstep"};
    for (size_t i = 0; i < WS_COUNT(names); i++) {
        expect(EXPLORE("classics", "2000", "--strategy", names[i], "--", "lock_order", "2"),
               "deadlock", NULL);
        expect(EXPLORE("orders", "200", "--strategy", names[i], "--", "release_sequence"), "-",
               NULL);
    }
    assert_contains(EXPLORE("orders", "1", "--strategy", "pcr").err, "did you mean 'pct'");
}

static uint64_t hash_of(const char *seed, const char *runs) {
    test_result result = EXPLORE("probe-sync", runs, "--seed", seed);
    assert_status(result, 0);
    return strtoull(text_field(result.json, "hash"), NULL, 16);
}

/* A campaign's hash is the sum of its runs'. */
TEST(a_run_depends_on_its_seed_alone) {
    uint64_t alone = 0;
    for (int seed = 1; seed <= 30; seed++) alone += hash_of(test_format("%d", seed), "1");
    assert_int_equal(alone, hash_of("1", "30"));
    assert_int_not_equal(hash_of("1", "1"), hash_of("2", "1"));
}

static json_t *coverage_of(test_result result) {
    return json_object_get(result.json, "exhaustive");
}

TEST(exhaustive_search_finds_a_bug_at_its_depth_and_not_before) {
    test_result shallow = EXPLORE("classics", "100000", "--exhaustive", "0", "--", "reorder", "3");
    expect(shallow, "-", NULL);
    assert_true(json_is_true(json_object_get(coverage_of(shallow), "complete")));
    test_result deeper = EXPLORE("classics", "100000", "--exhaustive", "1", "--", "reorder", "3");
    expect(deeper, "crash", NULL);
    assert_int_equal(number_field(coverage_of(deeper), "covered"), 1);

    test_result stopped = EXPLORE("classics", "50", "--exhaustive", "3", "--", "wrong_lock", "4");
    assert_true(json_is_false(json_object_get(coverage_of(stopped), "complete")));
}

/* Two threads of three steps each can interleave in 6! / (3! 3!) ways. */
TEST(exhaustive_search_reaches_every_interleaving) {
    test_result result =
        EXPLORE("habits", "100000", "--exhaustive", "99", "--", "log_an_interleaving");
    assert_status(result, 0);
    assert_true(json_is_true(json_object_get(coverage_of(result), "whole")));
    bool seen[64] = {false};
    int count = 0;
    for (const char *at = read_file("interleavings"); *at; at++) {
        count += !seen[*at - '0'];
        seen[*at - '0'] = true;
    }
    assert_int_equal(count, 20);
}

TEST(exhaustive_search_takes_given_scenarios_only) {
    const char *path = write_file("wake.wks", "task a\n  wait e\noutside b\n  fire e\n");
    test_result result = WAKESIM("check", "fifo", path, "--exhaustive", "2");
    assert_status(result, 0);
    assert_contains(result.out, "Covered every schedule");
    assert_status(WAKESIM("check", "shared-flag", "-o", "clear=poll", path, "--exhaustive", "1"),
                  1);
    assert_status(WAKESIM("check", "fifo", "--exhaustive", "2"), 2);
}

TEST(a_replay_stops_under_gdb_with_every_stack) {
    test_result found = EXPLORE("classics", "500", "--", "lock_order", "2");
    const char *trace = text_field(finding_at(found, 0), "trace");
    assert_contains(WAKESIM("replay", trace, "--break-at", "9999").err, "the run has only");
    if (RUN("gdb", "-batch", "-ex", "run", "true").status) skip(); /* Tracing is forbidden here. */

    const char *script =
        "printf 'ws-threads\\ncontinue\\n' | \"$0\" replay \"$1\" --break-at \"$2\"";
    test_result at_end = RUN("sh", "-c", script, build_path("wakesim"), trace, "end");
    assert_contains(at_end.out, "Simulated thread 2 is blocked");
    assert_contains(at_end.out, "lock_upwards");
    assert_contains(at_end.out, "lock_downwards");
    assert_contains(at_end.out, "join_all");
    test_result early = RUN("sh", "-c", script, build_path("wakesim"), trace, "1");
    assert_contains(early.out, "Simulated thread 1 has not begun");
    assert_contains(early.out, "exited");
}

TEST(both_accesses_of_a_race_show_their_callers) {
    test_result result = EXPLORE("orders", "20", "--", "racy_deep_down");
    expect(result, "data-race", "called from write_from_afar_body");
    assert_contains(result.out, "called from racy_deep_down");
}

/* gcc and clang differ in which sizes they leave to libatomic. */
TEST(atomics_of_any_size_are_steps) {
    static const char *const sizes[] = {"-DWORDS=4", "-DWORDS=3", "-DWORDS=6"};
    for (size_t i = 0; i < WS_COUNT(sizes); i++) {
        assert_status(WAKESIM("build", source_path("tests/programs/linked/wide.c"), "--out",
                              "wide.so", "--", sizes[i], "-latomic"),
                      0);
        expect(WAKESIM("explore", "wide.so", "--json", "--runs", "500"), "-", NULL);
        expect(WAKESIM("explore", "wide.so", "--json", "--runs", "500", "--", "store"), "crash",
               NULL);
    }
}

TEST(a_function_of_libatomic_that_has_no_model_gives_no_false_race) {
    assert_status(WAKESIM("build", source_path("tests/programs/linked/flag.c"), "--out", "flag.so",
                          "--", "-latomic"),
                  0);
    expect(WAKESIM("explore", "flag.so", "--json", "--runs", "200"), "-", NULL);
}

TEST(races_in_two_lambdas_are_two_bugs) {
    test_result first = EXPLORE("lambdas", "20", "--write-baseline", "known.json");
    assert_contains(first.out, "main::lambda#1");
    expect(EXPLORE("lambdas", "20", "--baseline", "known.json", "--", "x"), "data-race",
           "main::lambda#2");
}

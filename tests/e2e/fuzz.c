/* Both engines, for real. Campaigns are limited by runs, so that no test depends on speed. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

static const char *engine;

#define ON_EACH_ENGINE(name)                                                                       \
    static void name(void);                                                                        \
    TEST(name##_on_libfuzzer) {                                                                    \
        engine = "libfuzzer";                                                                      \
        name();                                                                                    \
    }                                                                                              \
    TEST(name##_on_afl) {                                                                          \
        engine = "afl";                                                                            \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

#define FUZZ(runs, ...)                                                                            \
    WAKESIM("fuzz", "--engine", engine, "--jobs", "1", "--runs", runs, "--json", __VA_ARGS__)
/* $0 is wakesim, and $1 the engine. */
#define SHELL(script) RUN("bash", "-c", script, build_path("wakesim"), engine)

static const char *executor(const char *name) {
    return build_path(test_format("tests/executors/%s.so", name));
}

static void assert_finds(test_result result, const char *kind) {
    assert_status(result, 1);
    assert_contains(finding_kinds(result), kind);
    for (size_t i = 0; i < json_array_size(json_object_get(result.json, "findings")); i++) {
        test_result replay =
            WAKESIM("replay", text_field(finding_at(result, i), "trace"), "--json");
        assert_status(replay, 1);
        assert_string_equal(text_field(replay.json, "status"), "reproduced");
    }
}

ON_EACH_ENGINE(the_built_ins_faults_are_found_from_nothing) {
    assert_finds(FUZZ("100000", "front-requeue", "--fail-fast"), "starvation");
    assert_finds(FUZZ("100000", "shared-flag", "--fail-fast", "--only", "lost-wakeup"),
                 "lost-wakeup");
    assert_finds(FUZZ("100000", "fifo", "-o", "cancel=leak", "--fail-fast"), "missing-drop");
    test_result clean = FUZZ("5000", "fifo");
    assert_status(clean, 0);
    assert_int_equal(number_field(clean.json, "runs"), 5000);
    if (!strcmp(engine, "libfuzzer")) return;
    assert_true(number_field(clean.json, "inputs") < 2500); /* Each gets several schedules. */
}

ON_EACH_ENGINE(a_campaign_goes_on_past_a_finding) {
    test_result result = FUZZ("3000", "front-requeue");
    assert_string_equal(finding_kinds(result), "starvation");
    assert_int_equal(number_field(result.json, "runs"), 3000);
    assert_true(number_field(finding_at(result, 0), "count") > 10);
    assert_in_range(number_field(finding_at(result, 0), "statements"), 1, 6);
}

ON_EACH_ENGINE(crashes_hangs_and_deaths_are_findings_too) {
    assert_finds(
        FUZZ("100000", executor("counted"), "-o", "with=late_wake_follows_owner", "--fail-fast"),
        "crash");
    assert_finds(
        FUZZ("100000", executor("counted"), "-o", "with=spins_on_ended_head", "--fail-fast"),
        "hang");
    test_result deaths = FUZZ("600", plugin_path("unruly"), "-o", "habit=exits");
    assert_finds(deaths, "crash");
    assert_true(number_field(finding_at(deaths, 0), "count") > 1);
}

ON_EACH_ENGINE(threads_and_programs_are_covered) {
    assert_finds(FUZZ("100000", executor("pool"), "-o", "with=locks_in_both_orders", "--fail-fast"),
                 "deadlock");
    assert_finds(FUZZ("100000", "--fail-fast", "--program",
                      build_path("tests/programs/classics.so"), "--", "lock_order", "2"),
                 "deadlock");
    assert_status(FUZZ("500", "work-stealing"), 0);
}

TEST(feedback_repeats_from_run_to_run) {
    engine = "afl";
    const char *targets[] = {"fifo", executor("deep"), "work-stealing"};
    for (size_t i = 0; i < WS_COUNT(targets); i++) {
        test_result result = FUZZ("2000", targets[i], "--max-tasks", "20");
        assert_true(json_real_value(json_object_get(result.json, "stability")) > 95);
    }
}

static json_int_t inputs_kept(const char *target, const char *feedback) {
    test_result result = FUZZ("1500", target, "--feedback", feedback, "--max-tasks", "20");
    assert_status(result, 0);
    return number_field(result.json, "corpus");
}

ON_EACH_ENGINE(each_kind_of_feedback_reaches_the_engine) {
    assert_in_range(inputs_kept(executor("deep"), "none"), 0, 2);
    assert_in_range(inputs_kept(executor("deep"), "code"), 8, 1500);
    assert_in_range(inputs_kept("fifo", "code"), 0, 2); /* It is not instrumented. */
    assert_in_range(inputs_kept("fifo", "states"), 8, 1500);
}

ON_EACH_ENGINE(clangs_own_kinds_of_coverage_reach_the_engine) {
    static const char *const flags[] = {"-fsanitize=fuzzer-no-link",
                                        "-fsanitize-coverage=trace-pc-guard"};
    setenv("CC", "clang", true);
    for (size_t i = 0; i < WS_COUNT(flags); i++) {
        assert_status(WAKESIM("build", source_path("executors/fifo.c"), "--plain", "--", flags[i]),
                      0);
        test_result result = FUZZ("1500", "./fifo.so", "--feedback", "code", "--max-tasks", "20");
        assert_in_range(number_field(result.json, "corpus"), 8, 1500);
        assert_string_equal(text_field(result.json, "feedback"), "code");
    }
}

ON_EACH_ENGINE(a_corpus_grows_and_is_read_again) {
    assert_status(WAKESIM("convert", source_path("corpus/regressions/drops_in_two_passes.wkt"),
                          "--corpus", "rare"),
                  0);
    assert_status(FUZZ("1000", "fifo", "--corpus", "grown", "--corpus", "rare"), 0);
    assert_status(SHELL("(($(ls grown | wc -l) > 8 && $(ls rare | wc -l) == 1))"), 0);
    assert_finds(FUZZ("60", executor("deep"), "-o", "with=drops_in_two_passes", "--corpus", "rare"),
                 "missing-drop");
    write_file("future/input", "WSF2 and more");
    test_result refused = FUZZ("10", "fifo", "--corpus", "future");
    assert_status(refused, 2);
    assert_contains(refused.err, "future/input: a fuzzer input of version 2");
}

/* Starts a campaign whose processes all carry a mark, signals it once it has a finding, and then
 * waits for the mark to go. */
#define SIGNALLED(signal)                                                                          \
    SHELL("set -m; mkdir tmp; TMPDIR=$PWD/tmp \"$0\" fuzz front-requeue --engine $1 --jobs 2 "     \
          "--time 9m --corpus c --json & until compgen -G 'wakesim-out/*.wkt' >/dev/null; do "     \
          "kill -0 $! && sleep 0.05 || exit 98; done; kill -" signal                               \
          " $!; wait -f $!; status=$?; "                                                           \
          "for i in {1..300}; do grep -qsaF \"TMPDIR=$PWD/tmp\" /proc/[0-9]*/environ || exit "     \
          "$status;"                                                                               \
          "sleep 0.1; done; exit 99")

ON_EACH_ENGINE(an_interrupt_gives_the_summary_and_leaves_nothing) {
    test_result result = strcmp(engine, "afl") == 0 ? SIGNALLED("INT") : SIGNALLED("TERM");
    assert_finds(result, "starvation");
    assert_true(json_is_true(json_object_get(result.json, "interrupted")));
    assert_status(RUN("rmdir", "tmp"), 0);
}

ON_EACH_ENGINE(a_kill_leaves_whole_files_and_no_process) {
    assert_status(SIGNALLED("KILL"), 128 + 9);
    assert_status(SHELL("\"$0\" replay wakesim-out/*.wkt"), 1);
}

ON_EACH_ENGINE(a_finding_that_cannot_be_saved_is_still_printed) {
    write_file("file", "");
    test_result result = FUZZ("100000", "front-requeue", "--fail-fast", "--out", "file/out");
    assert_status(result, 2);
    assert_string_equal(finding_kinds(result), "starvation");
    assert_contains(result.err, "file/out");
}

TEST(a_missing_engine_is_named) {
    engine = "afl";
    setenv("PATH", "/nowhere", true);
    test_result result = FUZZ("10", "fifo");
    assert_status(result, 2);
    assert_contains(result.err, "afl++");
}

TEST(the_harnesses_work_by_themselves) {
    const char *libfuzzer = build_path("wakesim-libfuzzer");
    assert_status(RUN(libfuzzer, "--executor=fifo", "-runs=500", "-seed=1"), 0);
    test_result found = RUN(libfuzzer, "--executor=fifo", "--option=cancel=leak", "-runs=100000",
                            "-seed=1", "-exact_artifact_path=crash");
    assert_status(found, 77);
    assert_contains(found.err, "wakesim replay wakesim-out/missing-drop");
    assert_contains(WAKESIM("convert", "crash").out, "task ");
    const char *afl = build_path("wakesim-afl");
    assert_status(RUN(afl, "--executor=fifo", "--option=cancel=leak", "crash"), 128 + 6);
    assert_status(RUN(afl, "--executor=fifo", "crash"), 0);
    assert_status(RUN(afl, "crash"), 2);
}

TEST(minimising_keeps_every_input_that_fails) {
    engine = "";
    for (int i = 1; i <= 2; i++)
        write_file(test_format("f%d.wks", i),
                   test_format("task a; yield %d; never; task b; cancel a", i));
    for (int i = 1; i <= 6; i++)
        write_file(test_format("p%d.wks", i), test_format("task a; sleep %dus", i));
    assert_status(
        SHELL("\"$0\" convert f?.wks --corpus failing && \"$0\" convert ??.wks --corpus all"), 0);
    setenv("WAKESIM_LIBFUZZER", build_path("wakesim-libfuzzer"), true);
    test_result result = RUN(source_path("scripts/minimise-corpus"), "all", "few",
                             "--executor=fifo", "--option=cancel=leak");
    assert_status(result, 0);
    assert_contains(result.err, "kept 3 of 8 inputs, 2 of them because they fail");
    assert_status(SHELL("for f in failing/*; do cmp $f few/${f#*/} || exit; done"), 0);
}

TEST(the_seed_corpus_is_clean_on_correct_executors) {
    test_result result =
        RUN(build_path("wakesim-libfuzzer"), test_format("--executor=%s", executor("deep")),
            "-runs=0", source_path("corpus/seeds"));
    assert_status(result, 0);
    assert_contains(result.err, "seed corpus: files: ");
}

TEST(the_harness_alone_does_not_pass_what_it_cannot_judge) {
    test_result result =
        RUN(build_path("wakesim-libfuzzer"), test_format("--executor=%s", plugin_path("unruly")),
            "--option=habit=forks", "-runs=5000", "-seed=1");
    assert_status(result, 3);
    assert_contains(result.err, "fork");
}

/* Among a hundred threads, a uniform choice practically never finds this one. */
TEST(the_harness_keeps_to_the_chosen_strategy) {
    static const char *const strategies[] = {"uniform", "lockstep"};
    for (int i = 0; i < 2; i++)
        assert_status(WAKESIM("fuzz", "--program", build_path("tests/programs/classics.so"),
                              "--runs", "150", "--jobs", "1", "--fail-fast", "--strategy",
                              strategies[i], "--", "philosophers", "100"),
                      i);
}

/* Baselines, JUnit, annotations, shards and merge. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#define CHECK(...) WAKESIM("check", "--runs", "400", "--jobs", "1", "--json", __VA_ARGS__)
#define MERGE(...) WAKESIM("merge", "--json", __VA_ARGS__)

static const char *in_xml(const char *path, const char *expression) {
    test_result result = RUN("xmllint", "--xpath", test_format("string(%s)", expression), path);
    assert_status(result, 0);
    result.out[strcspn(result.out, "\n")] = '\0';
    return result.out;
}

/* Each of these first shows in forms that a longer campaign folds into one. */
TEST(a_known_bug_stays_green_in_a_short_campaign_on_other_seeds) {
    static const char *const slips[][2] = {{"batches", "runs_one_batch"},
                                           {"batches", "reversed_undeclared"},
                                           {"counted", "ignores_wake_in_poll"}};
    for (size_t i = 0; i < WS_COUNT(slips); i++) {
        const char *executor = build_path(test_format("tests/executors/%s.so", slips[i][0]));
        const char *with = test_format("with=%s", slips[i][1]);
        WAKESIM("check", executor, "-o", with, "--runs", "4000", "--write-baseline", "known.json");
        test_result result = WAKESIM("check", executor, "-o", with, "--runs", "500", "--seed",
                                     "100000", "--fail-fast", "--baseline", "known.json", "--json");
        assert_status(result, 0);
        assert_int_equal(number_field(result.json, "runs"), 500);
    }
}

/* The starvation at seed 275 is only that lost wakeup, made good by a later wake. */
TEST(fail_fast_does_not_stop_at_a_finding_that_is_folded_away) {
    const char *executor = build_path("tests/executors/counted.so");
    WAKESIM("check", executor, "-o", "with=ignores_wake_in_poll", "--runs", "100",
            "--write-baseline", "known.json");
    test_result result = WAKESIM("check", executor, "-o", "with=ignores_wake_in_poll", "--runs",
                                 "1000", "--fail-fast", "--baseline", "known.json", "--json");
    assert_status(result, 0);
    assert_int_equal(number_field(result.json, "runs"), 1000);
}

TEST(known_findings_stay_green_and_new_ones_fail) {
    assert_status(CHECK("shared-flag", "--only", "busy-spin", "--write-baseline", "known.json"), 0);
    test_result same = CHECK("shared-flag", "--only", "busy-spin", "--baseline", "known.json",
                             "--seed", "9000", "--fail-fast");
    assert_status(same, 0);
    assert_string_equal(text_field(same.json, "status"), "known");
    assert_int_equal(number_field(same.json, "runs"), 400);

    test_result more = WAKESIM("check", "shared-flag", "--runs", "400", "--baseline", "known.json");
    assert_status(more, 1);
    assert_contains(more.out, "1 new finding and 1 known");

    assert_status(
        CHECK("front-requeue", "--baseline", "known.json", "--write-baseline", "known.json"), 0);
    assert_contains(read_file("known.json"), "busy-spin");
    assert_status(CHECK("front-requeue", "--baseline", "known.json"), 0);
}

static int status_with_needs(const json_t *finding, const char *needs) {
    const json_t *cause = json_object_get(finding, "cause");
    write_file(
        "edited.json",
        test_format("{\"baseline\": 1, \"findings\": [{\"kind\": \"missing-drop\", \"needs\":"
                    "[%s], \"cause\": {\"site\": \"%s\", \"situation\": %d}}]}",
                    needs, text_field(cause, "site"), (int)number_field(cause, "situation")));
    return CHECK("fifo", "-o", "cancel=leak", "--baseline", "edited.json").status;
}

TEST(a_bug_met_by_a_longer_way_is_known_but_not_one_that_needs_less) {
    const json_t *finding = finding_at(CHECK("fifo", "-o", "cancel=leak"), 0);
    assert_int_equal(status_with_needs(finding, ""), 0);
    assert_int_equal(status_with_needs(finding, "\"cancel\""), 0);
    assert_int_equal(status_with_needs(finding, "\"cancel\", \"destructor\""), 1);
    write_file(
        "typed.json",
        test_format("\xef\xbb\xbf{\"baseline\": 1,\r\n\"findings\": [{\"fingerprint\": \"%s\"}]}",
                    text_field(finding, "fingerprint")));
    assert_status(CHECK("fifo", "-o", "cancel=leak", "--baseline", "typed.json"), 0);
}

TEST(a_damaged_baseline_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"{\"baseline\": 1,\n\"findings\": [", "bad.json:2: cut short"},
        {"", "bad.json:1: cut short"},
        {"[]", "bad.json: not a baseline"},
        {"{\"baseline\": 2, \"findings\": []}", "bad.json: a baseline of version 2"},
        {"{\"baseline\": 1, \"findings\": [{\"cause\": {}}]}", "bad.json: finding 1: "}};
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        test_result result = CHECK("fifo", "--baseline", write_file("bad.json", cases[i][0]));
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

TEST(junit_has_a_case_for_each_finding_and_kind_and_text_stays_text) {
    const char *name = "./<a>&\"b\x01\xef\xbf\xbf.so";
    assert_status(RUN("cp", build_path("lib/wakesim/executors/shared-flag.so"), name), 0);
    assert_status(CHECK(name, "--only", "busy-spin", "--write-baseline", "known.json"), 0);
    assert_status(CHECK(name, "--baseline", "known.json", "--junit", "j.xml"), 1);
    assert_string_equal(in_xml("j.xml", "//testsuite/@name"), "./<a>&\"b??.so");
    assert_string_equal(in_xml("j.xml", "count(//failure) = 1 and //testsuite/@failures = 1"),
                        "true");
    assert_string_equal(in_xml("j.xml", "count(//testcase) = //testsuite/@tests"), "true");
    assert_contains(in_xml("j.xml", "//failure/../@name"), "lost-wakeup ");
    assert_contains(in_xml("j.xml", "//skipped[@message='In the baseline.']/../@name"),
                    "busy-spin");
    assert_string_equal(in_xml("j.xml", "count(//testcase[@name='double-drop'][not(*)])"), "1");

    assert_status(CHECK("fifo", "--only", "timer-early", "--junit", "j.xml"), 3);
    assert_string_equal(in_xml("j.xml", "count(//error)"), "1");
}

TEST(a_full_disk_is_an_error_and_the_finding_is_still_printed) {
    test_result result = CHECK("front-requeue", "--junit", "/dev/full");
    assert_status(result, 2);
    assert_string_equal(finding_kinds(result), "starvation");
    assert_contains(result.err, "/dev/full: No space left on device");
}

TEST(github_gets_one_line_for_each_finding) {
    write_file("a,b%.wks", "task a; yield 3; task b; yield 3");
    unsetenv("GITHUB_ACTIONS");
    assert_string_equal(CHECK("front-requeue", "a,b%.wks").err, "");
    setenv("GITHUB_ACTIONS", "true", true);
    const char *line = CHECK("front-requeue", "a,b%.wks").err;
    assert_contains(line,
                    "::error title=starvation in front-requeue,file=a%2Cb%25.wks::starvation");
    assert_string_equal(strchr(line, '\n'), "\n");
}

static void run_shards(const char *executor, const char *option, int count) {
    for (int i = 1; i <= count; i++)
        assert_in_range(CHECK(executor, "--shard", test_format("%d/4", i), "--out",
                              test_format("%d", i), option)
                            .status,
                        0, 1);
}

TEST(four_shards_give_what_one_campaign_does) {
    static const char *const targets[][2] = {
        {"fifo"}, {"fifo", "-ocancel=leak"}, {"front-requeue"}, {"shared-flag"}};
    static const char *const keys[] = {"status", "runs", "polls", "hash", "untested"};
    static const char *const finding_keys[] = {"kind", "fingerprint", "count"};
    for (size_t i = 0; i < WS_COUNT(targets); i++) {
        run_shards(targets[i][0], targets[i][1], 4);
        test_result whole = CHECK(targets[i][0], targets[i][1]);
        test_result merged = MERGE("3", "1", "4", "2");
        assert_status(merged, whole.status);
        for (size_t k = 0; k < WS_COUNT(keys); k++)
            assert_true(json_equal(json_object_get(merged.json, keys[k]),
                                   json_object_get(whole.json, keys[k])));
        assert_string_equal(finding_kinds(merged), finding_kinds(whole));
        for (size_t n = 0; n < json_array_size(json_object_get(whole.json, "findings")); n++) {
            for (size_t k = 0; k < WS_COUNT(finding_keys); k++)
                assert_true(json_equal(json_object_get(finding_at(merged, n), finding_keys[k]),
                                       json_object_get(finding_at(whole, n), finding_keys[k])));
            assert_status(WAKESIM("replay", text_field(finding_at(merged, n), "trace")), 1);
        }
    }
    assert_status(MERGE("1", "2", "3", "4", "--write-baseline", "known.json"), 0);
    assert_status(CHECK("shared-flag", "--baseline", "known.json"), 0);
}

static void assert_doubts(test_result merged, const char *doubt) {
    assert_status(merged, 3);
    assert_contains(text_field(merged.json, "doubt"), doubt);
}

TEST(a_missing_repeated_or_mismatched_shard_is_named) {
    run_shards("fifo", NULL, 4);
    assert_doubts(MERGE("1", "2", "lost", "4"), "Shard 3 of 4 is missing.");
    assert_doubts(MERGE("1"), "Shards 2 to 4 of 4 are missing.");
    assert_doubts(MERGE("1", "2", "3", "4", "2"), "Shard 2 is repeated");
    run_shards("fifo", "--seed=2", 1);
    assert_doubts(MERGE("1", "2", "3", "4"), "1/shard-1-of-4.json is mismatched");
    assert_doubts(MERGE("1", "2", "3", "4"), "another seed");
    run_shards("lifo-slot", NULL, 1);
    assert_doubts(MERGE("1", "2", "3", "4"), "another build");
    write_file("1/shard-1-of-4.json", "{\"runs\": 1");
    assert_status(MERGE("1", "2", "3", "4"), 2);
    assert_status(MERGE("lost"), 2);
}

TEST(guided_shards_differ_and_merge) {
    const char *hashes[2];
    for (int i = 0; i < 2; i++)
        hashes[i] = text_field(WAKESIM("fuzz", "fifo", "--runs", "601", "--jobs", "1", "--json",
                                       "--shard", i ? "2/2" : "1/2")
                                   .json,
                               "hash");
    assert_string_not_equal(hashes[0], hashes[1]);
    test_result merged = MERGE("wakesim-out");
    assert_status(merged, 0);
    assert_int_equal(number_field(merged.json, "runs"), 601);
}

TEST(shards_with_other_arguments_or_another_strategy_are_mismatched) {
    const char *program = build_path("tests/programs/classics.so");
#define SHARD(...)                                                                                 \
    WAKESIM("explore", program, "--runs", "2", "--only", "leak", "--shard", __VA_ARGS__)
    SHARD("1/2", "--", "reorder", "3");
    SHARD("2/2", "--", "reorder", "3");
    assert_status(MERGE("wakesim-out"), 0);
    SHARD("2/2", "--", "reorder", "4");
    assert_doubts(MERGE("wakesim-out"), "arguments");
    SHARD("2/2", "--strategy", "pct", "--", "reorder", "3");
    assert_doubts(MERGE("wakesim-out"), "another strategy");
}

TEST(a_shard_that_cannot_start_leaves_no_old_result) {
    run_shards("fifo", NULL, 4);
    assert_status(CHECK("./gone.so", "--shard", "2/4", "--out", "2"), 2);
    assert_doubts(MERGE("1", "2", "3", "4"), "Shard 2 of 4 is missing.");
}

TEST(a_shard_whose_engine_dies_is_not_clean) {
    write_file("bin/afl-fuzz", "#!/bin/sh\nPATH=${PATH#*:} exec afl-fuzz -E 200 \"$@\"\n");
    assert_status(RUN("chmod", "+x", "bin/afl-fuzz"), 0);
    setenv("PATH", test_format("bin:%s", getenv("PATH")), true);
    assert_status(
        WAKESIM("fuzz", "fifo", "--engine", "afl", "--jobs", "1", "--time", "1h", "--shard", "1/1"),
        4);
    assert_doubts(MERGE("wakesim-out"), "ended in an error");
}

TEST(ignoring_nondeterminism_hides_no_other_finding) {
    write_file("a.wks", "task a; spawn b 200; yield; cancel b; task b; never");
    test_result result = CHECK(plugin_path("unruly"), "-o", "habit=jitters-and-forgets", "a.wks",
                               "--only", "missing-drop", "--runs", "3");
    assert_status(result, 1);
}

TEST(a_linked_file_is_replaced_whole_and_the_link_stays) {
    write_file("real/known.json", "old");
    assert_status(RUN("sh", "-c", "ln -s real/known.json link.json && ln real/known.json old"), 0);
    assert_status(CHECK("front-requeue", "--write-baseline", "link.json"), 0);
    assert_contains(read_file("real/known.json"), "starvation");
    assert_string_equal(read_file("old"), "old");
    assert_status(RUN("test", "-L", "link.json"), 0);
}

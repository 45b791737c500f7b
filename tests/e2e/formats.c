/* What users stored with a release opens in every later one. The files in tests/formats never
 * change. */
#include "support/test.h"

static const char *stored(const char *name) {
    return source_path(test_format("tests/formats/1/%s", name));
}

TEST(a_scenario_of_version_1_plays_the_same) {
    test_result run = WAKESIM("run", "fifo", stored("scenario.wks"), "--say");
    assert_status(run, WS_EXIT_CLEAN);
    assert_string_equal(run.out, "helper\ndropped\nmain\ndropped\n");
}

TEST(a_trace_of_version_1_leads_straight_to_its_finding) {
    test_result replay = WAKESIM("replay", stored("trace.wkt"), "--json");
    assert_string_equal(finding_kinds(replay), "missing-drop");
    assert_int_equal(number_field(replay.json, "schedules"), 1);
}

TEST(a_fuzzer_input_of_version_1_decodes_the_same) {
    assert_contains(
        WAKESIM("convert", stored("input")).out,
        "task a\n  wait e1\n  never\ntask b\n  yield 3\noutside c\n  fire e1\n  cancel b\n");
}

TEST(a_baseline_of_version_1_knows_its_bug_and_no_other) {
    const char *baseline = stored("baseline.json");
    test_result known = WAKESIM("check", "fifo", "-o", "cancel=leak", "--runs", "2000",
                                "--baseline", baseline, "--json");
    assert_status(known, WS_EXIT_CLEAN);
    assert_string_equal(finding_kinds(known), "missing-drop");
    assert_contains(read_file(baseline), text_field(finding_at(known, 0), "fingerprint"));
    assert_status(WAKESIM("check", "front-requeue", "--runs", "2000", "--baseline", baseline),
                  WS_EXIT_FINDINGS);
}

TEST(a_plug_in_built_against_the_first_header_runs) {
    assert_status(RUN("cc", "-shared", "-fPIC", stored("plugin.c"), "-o", "first.so"), 0);
    assert_status(
        WAKESIM("run", "first.so", source_path("corpus/scenarios/gate.wks"), "-o", "note=x"),
        WS_EXIT_CLEAN);
    assert_string_equal(
        finding_kinds(
            WAKESIM("run", "first.so", source_path("corpus/scenarios/block-on.wks"), "--json")),
        "lost-wakeup");
}

#include "support/test.h"

/* A queue in a few lines. SLIP loses a wake that comes during the task's own poll. */
static const char SOURCE[] =
    "#include \"job_waker.h\"\n"
    "static inline void schedule(job *it) { if (!(SLIP && it->polling)) push_back(it); }\n"
    "static inline bool poll_next(executor *self) {\n"
    "    job *it = pop_front(self);\n"
    "    if (it && SPARE_POLL && it->task && !it->cancelled && !STAILQ_FIRST(&self->ready))\n"
    "        ws_note(\"last\"), job_poll(it, job_waker(it));\n"
    "    if (it && it->task && OTHER_BUG) ws_task_drop(it->task);\n"
    "    return take_turn(it);\n"
    "}\n"
    "const ws_executor *wakesim_executor(void) {\n"
    "    static ws_executor table = {LOCAL_EXECUTOR};\n"
    "    return &table;\n"
    "}\n";

static void build(int slip, int spare_poll, int other_bug) {
    assert_status(WAKESIM("build", write_file("mine.c", SOURCE), "--plain", "--out", "mine.so",
                          "--", test_format("-I%s", source_path("executors")),
                          test_format("-DSLIP=%d", slip),
                          test_format("-DSPARE_POLL=%d", spare_poll),
                          test_format("-DOTHER_BUG=%d", other_bug)),
                  WS_EXIT_CLEAN);
}

static test_result assert_replay(const char *trace, const char *status, int exit_status) {
    test_result replay = WAKESIM("replay", trace, "--json");
    assert_status(replay, exit_status);
    assert_string_equal(text_field(replay.json, "status"), status);
    return replay;
}

static const char *first_trace(test_result campaign) {
    return text_field(finding_at(campaign, 0), "trace");
}

TEST(a_trace_follows_its_bug_through_edits_until_the_fix) {
    build(1, 0, 0);
    const char *trace = first_trace(WAKESIM("check", "./mine.so", "--runs", "300", "--json"));
    assert_replay(trace, "reproduced", WS_EXIT_FINDINGS);
    build(0, 0, 1);
    assert_replay(trace, "different-finding", WS_EXIT_FINDINGS);
    build(0, 1, 0);
    test_result fixed = assert_replay(trace, "not-reproduced", WS_EXIT_CLEAN);
    assert_int_equal(number_field(fixed.json, "schedules"), 20000);
    assert_contains(WAKESIM("replay", trace).out, "no lost-wakeup in 20,000 schedules");
}

TEST(a_run_that_differs_but_has_the_bug_still_fails) {
    build(1, 0, 0);
    const char *scenario = write_file("s.wks", "task a; yield 2");
    assert_status(WAKESIM("run", "./mine.so", scenario, "--save", "t.wkt"), WS_EXIT_FINDINGS);
    build(1, 1, 0);
    assert_replay("t.wkt", "still-fails", WS_EXIT_FINDINGS);
}

TEST(decisions_that_no_longer_lead_to_the_bug_do_not_pass) {
    build(1, 0, 0);
    /* The wake is lost only if it lands in the poll, which the dull schedule never does. */
    write_file("t.wkt", "wakesim trace 1\nexecutor mine.so\nfinding lost-wakeup\n"
                        "fingerprint 0000000000000000\nhash 0000000000000000\n"
                        "scenario\ntask a; wait e\noutside o; fire e\ndecisions\nend\n");
    test_result replay = assert_replay("t.wkt", "still-fails", WS_EXIT_FINDINGS);
    assert_true(number_field(replay.json, "schedules") > 1);
    assert_status(WAKESIM("replay", "t.wkt", "--exact"), WS_EXIT_CLEAN);
}

TEST(a_trace_finds_its_plug_in_from_another_folder) {
    build(1, 0, 0);
    const char *trace =
        first_trace(WAKESIM("check", "mine.so", "--runs", "300", "--json", "--out", "there"));
    test_result replay =
        RUN("env", "-C", "there", build_path("wakesim"), "replay", test_format("../%s", trace));
    assert_status(replay, WS_EXIT_FINDINGS);
    assert_contains(replay.out, "reproduced: the very same run");
}

TEST(several_traces_each_get_their_own_executor_and_the_worst_counts) {
    const char *leak =
        first_trace(WAKESIM("check", "fifo", "-o", "cancel=leak", "--runs", "300", "--json"));
    const char *unfair = first_trace(WAKESIM("check", "front-requeue", "--runs", "300", "--json"));
    assert_string_equal(finding_kinds(WAKESIM("replay", leak, unfair, "--json")),
                        "missing-drop,starvation");
    test_result one_fixed =
        WAKESIM("replay", leak, unfair, "--executor", "front-requeue", "--json");
    assert_status(one_fixed, WS_EXIT_FINDINGS);
    assert_string_equal(finding_kinds(one_fixed), "starvation");
    assert_status(WAKESIM("replay", leak, "-o", "cancel=drop"), WS_EXIT_CLEAN);
}

TEST(a_clean_run_can_be_saved_and_repeated) {
    assert_status(WAKESIM("run", "fifo", "--seed", "77", "--save", "t.wkt"), WS_EXIT_CLEAN);
    assert_replay("t.wkt", "reproduced", WS_EXIT_CLEAN);
}

TEST(a_run_that_was_cut_short_does_not_replay_as_clean) {
    write_file("endless.wks", "task a; repeat forever { yield }");
    assert_status(WAKESIM("run", "fifo", "endless.wks", "--run-size", "100", "--save", "a.wkt"), 3);
    assert_status(WAKESIM("replay", "a.wkt", "--runs", "3"), 3);
}

TEST(a_trace_of_which_the_executor_can_run_nothing_does_not_replay_as_clean) {
    assert_status(WAKESIM("run", "front-requeue", write_file("a.wks", "task a; yield 3\ntask b"),
                          "--save", "a.wkt"),
                  WS_EXIT_FINDINGS);
    test_result replay =
        WAKESIM("replay", "a.wkt", "--executor", build_path("tests/executors/batches.so"), "-o",
                "with=root_only", "--runs", "3");
    assert_status(replay, 2);
    assert_contains(replay.err, "a.wkt: it has no 'root'");
}

/* As that of a leak between create and destroy is. */
TEST(a_trace_with_an_empty_scenario_passes_after_the_fix) {
    write_file("t.wkt", "wakesim trace 1\nexecutor fifo\nfinding leak\n"
                        "fingerprint 0000000000000000\nhash 0000000000000000\n"
                        "scenario\ndecisions\nend\n");
    assert_replay("t.wkt", "not-reproduced", WS_EXIT_CLEAN);
}

TEST(a_saved_run_has_the_fingerprint_that_was_printed) {
    test_result run = WAKESIM("run", "shared-flag", "--seed", "27", "--save", "a.wkt", "--json");
    assert_contains(read_file("a.wkt"), text_field(finding_at(run, 0), "fingerprint"));
    assert_status(WAKESIM("run", "fifo", "--save", "a.wkt/b.wkt"), 2);
}

TEST(a_seed_runs_again_under_its_campaigns_strategy) {
    const char *hash = text_field(WAKESIM("check", "work-stealing", "--strategy", "lockstep",
                                          "--ignore", "data-race", "--runs", "1", "--json")
                                      .json,
                                  "hash");
    assert_string_equal(text_field(WAKESIM("run", "work-stealing", "--seed", "1", "--strategy",
                                           "lockstep", "--ignore", "data-race", "--json")
                                       .json,
                                   "hash"),
                        hash);
    assert_string_not_equal(
        text_field(WAKESIM("run", "work-stealing", "--seed", "1", "--json").json, "hash"), hash);
}

#include "support/test.h"

#include <string.h>

static test_result save_run(const char *executor, const char *seed) {
    return WAKESIM("run", executor, source_path("corpus/scenarios/gate.wks"), "--save", "run.wkt",
                   seed ? "--seed" : NULL, seed);
}

static json_t *chrome_events(void) {
    assert_status(WAKESIM("view", "run.wkt", "--chrome", "run.json"), 0);
    return json_object_get(test_keep(json_load_file("run.json", 0, NULL)), "traceEvents");
}

static bool has(const json_t *event, const char *key, const char *text) {
    const char *value = json_string_value(json_object_get(event, key));
    return value && strcmp(value, text) == 0;
}

static size_t count_with(const json_t *events, const char *key, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += has(json_array_get(events, i), key, text);
    return count;
}

static json_int_t ns_field(const json_t *event, const char *key) {
    return (json_int_t)(json_number_value(json_object_get(event, key)) * 1000 +
                        0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

/* Viewers drop slices that cross, and flows that have no slice to hold on to. */
static void assert_well_formed(const json_t *events) {
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *a = json_array_get(events, i);
        json_int_t start = ns_field(a, "ts");
        bool is_held = false;
        for (size_t j = 0; j < json_array_size(events); j++) {
            const json_t *b = json_array_get(events, j);
            if (!has(b, "ph", "X") || number_field(a, "tid") != number_field(b, "tid")) continue;
            json_int_t end = ns_field(b, "ts") + ns_field(b, "dur");
            is_held |= ns_field(b, "ts") <= start && start < end;
            if (ns_field(b, "ts") < start && start < end)
                assert_true(start + ns_field(a, "dur") <= end);
        }
        assert_true(is_held || !has(a, "cat", "wake"));
    }
}

/* The run has 13 steps, and each gets three columns. */
TEST(run_replay_and_view_draw_the_same_text_timeline) {
    const char *lanes = "        executor |   ============      ===         ===   |\n"
                        "          waiter |------######..................------!--|\n"
                        "          keeper |                              ^        |\n";
    assert_contains(save_run("shared-flag", NULL).out, lanes);
    assert_contains(WAKESIM("replay", "run.wkt").out, lanes);
    assert_contains(WAKESIM("view", "run.wkt").out, lanes);
}

TEST(a_text_timeline_keeps_the_wronged_task_among_many) {
    const char *path =
        write_file("s.wks", "task a; spawn b 99; spawn c\ntask b\ntask c; blocking 1s");
    WAKESIM("run", "shared-flag", path, "--save", "run.wkt");
    test_result result = WAKESIM("view", "run.wkt");
    assert_contains(result.out, " c |");
    assert_contains(result.out, "!|\n");
    assert_contains(result.out, "more lanes");
}

TEST(a_chrome_trace_has_a_flow_for_each_paid_wake) {
    save_run("fifo", NULL);
    json_t *events = chrome_events();
    assert_well_formed(events);
    assert_int_equal(count_with(events, "ph", "s"), 2);
    assert_int_equal(count_with(events, "ph", "f"), 2);
    assert_int_equal(count_with(events, "cat", "running"), 2);
    assert_int_equal(count_with(events, "cat", "parked"), 1);

    save_run("shared-flag", NULL);
    events = chrome_events();
    assert_int_equal(count_with(events, "ph", "f"), 1);
    assert_int_equal(count_with(events, "name", "lost-wakeup"), 1);
}

TEST(polls_show_on_their_threads) {
    save_run("work-stealing", "5");
    json_t *events = chrome_events();
    assert_well_formed(events);
    assert_true(count_with(events, "name", "waiter") >= count_with(events, "name", "running"));
    assert_true(count_with(events, "name", "running") > 0);
}

TEST(another_run_than_the_saved_one_is_said_to_be_so) {
    save_run("shared-flag", NULL);
    assert_string_equal(WAKESIM("view", "run.wkt").err, "");
    assert_contains(WAKESIM("view", "run.wkt", "--executor", "fifo").err, "not the run");
}

TEST(bad_input_and_a_bad_destination_are_refused) {
    save_run("fifo", NULL);
    assert_status(WAKESIM("view", write_file("bad.wkt", "task a"), "--html", "bad.html"), 2);
    assert_false(file_exists("bad.html"));
    assert_contains(WAKESIM("view", "run.wkt", "--html", "run.wkt/page.html").err,
                    "run.wkt/page.html");
}

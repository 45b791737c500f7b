/* What each statement does, heard through `say` under the dull schedule. */
#include "support/test.h"

static void assert_plays_on(const char *executor, const char *option, const char *scenario,
                            const char *said, const char *kinds) {
    const char *path = write_file("s.wks", scenario);
    test_result run = WAKESIM("run", executor, path, "--json", option ? "-o" : NULL, option);
    assert_non_null(run.json);
    const json_t *lines = json_object_get(run.json, "said");
    const char *heard = "";
    for (size_t i = 0; i < json_array_size(lines); i++)
        heard =
            test_format("%s%s%s", heard, i ? " " : "", json_string_value(json_array_get(lines, i)));
    assert_string_equal(heard, said);
    assert_string_equal(finding_kinds(run), kinds);
    assert_status(run, *kinds == '-' ? WS_EXIT_CLEAN : WS_EXIT_FINDINGS);
}

static void assert_plays(const char *scenario, const char *said, const char *kinds) {
    assert_plays_on("fifo", NULL, scenario, said, kinds);
}

TEST(repeats_nest_and_count_from_one) {
    assert_plays("task a; repeat 2 { repeat 2 { say \"{i}\"; yield }; say \"o{i}\" }\n"
                 "repeat 0 { say \"never\" }; say \"{i}\"",
                 "1 2 o1 1 2 o2 {i}", "-");
}

TEST(select_goes_on_at_the_first_event_and_events_stay_fired) {
    assert_plays("task a; select x y; say \"a\"; wait y; say \"again\"; wait x; say \"no\"\n"
                 "outside o; say \"o\"; fire y",
                 "o a again", "-");
}

TEST(join_waits_for_a_task_that_is_not_yet_spawned) {
    assert_plays("task a; join c; say \"joined\"\ntask b; yield; spawn c\ntask c; yield; say \"c\"",
                 "c joined", "-");
}

TEST(a_name_means_the_newest_instance) {
    assert_plays("task a; spawn b 3; cancel b\ntask b; say \"b\"", "b b", "-");
}

TEST(a_detached_task_goes_on_and_cannot_be_cancelled) {
    assert_plays("task a; detach b; cancel b\ntask b; say \"b\"", "b", "-");
}

TEST(destructors_run_newest_first_and_only_once_reached) {
    assert_plays(
        "task a; on-drop say \"1\"; on-drop { say \"2\"; spawn b }; never; on-drop say \"3\"\n"
        "task b; say \"b\"\noutside o; cancel a",
        "2 1 b", "-");
}

TEST(timers_fire_in_order_of_deadline_on_either_clock) {
    const char *scenario = "task a; sleep 3ms; say \"3\"\ntask b; blocking 2ms; say \"2\"\n"
                           "task c; sleep 0ms; say \"0\"\noutside o; sleep 10ms; say \"10\"";
    assert_plays(scenario, "0 2 3 10", "-");
    assert_plays_on(build_path("tests/executors/timers.so"), NULL, scenario, "0 2 3 10", "-");
}

TEST(timeout_cancels_only_a_task_that_is_too_slow) {
    const char *form = "task a; timeout %s b; say \"on\"\n"
                       "task b; on-drop say \"drop\"; sleep 5ms; say \"done\"";
    assert_plays(test_format(form, "1ms"), "drop on", "-");
    assert_plays(test_format(form, "9ms"), "done drop on", "-");
}

TEST(a_kept_waker_wakes_until_it_is_spent) {
    assert_plays("task a; repeat 3 { keep-waker; pending; say \"{i}\" }\n"
                 "outside o; wake a; wake-once a; drop-waker a; wake a",
                 "1 2", "-");
}

TEST(endless_statements_end_when_their_event_fires_or_fuel_runs_out) {
    static const char *const forms[] = {"yield", "respawn", "pingpong"};
    for (size_t i = 0; i < WS_COUNT(forms); i++) {
        assert_plays(
            test_format("task a; %s until e; say \"a\"\ntask b; yield 9; say \"b\"; fire e",
                        forms[i]),
            "b a", "-");
        assert_plays(test_format("task a; %s until e; say \"a\"", forms[i]), "a", "-");
    }
}

TEST(the_dull_fuel_outlasts_the_starvation_bound) {
    const char *scenario = "task a; wait go; pingpong until e\ntask b; fire go; yield 3; say \"b\"";
    assert_plays_on("lifo-slot", "cap=0", "task a; yield until e\ntask b; say \"b\"", "b",
                    "starvation");
    assert_plays_on("lifo-slot", "cap=3", scenario, "b", "-");
}

TEST(an_executor_that_is_never_idle_still_gets_outside_steps) {
    assert_plays("task a; on-drop say \"drop\"; repeat forever { yield }\noutside o; cancel a",
                 "drop", "-");
}

TEST(after_shutdown_or_destroy_nothing_is_polled) {
    assert_plays("task a; on-drop say \"drop\"; wait e; say \"no\"\noutside o; shutdown; say "
                 "\"late\"; fire e",
                 "drop late", "-");
    assert_plays("task a; on-drop say \"drop\"; wait e\noutside o; destroy; say \"no\"", "drop",
                 "-");
}

TEST(a_root_gets_what_it_would_wait_for_before_it_parks) {
    assert_plays("root r; wait e; sleep 1s; wait d; say \"r\"\n"
                 "task a; on-drop fire d; sleep 2s\noutside o; say \"o\"; fire e",
                 "o r", "-");
    assert_plays("root r; say \"r\"; never; say \"no\"", "r", "-");
}

TEST(without_a_cancel_hook_the_task_is_woken_to_return) {
    assert_plays_on(build_path("tests/executors/counted.so"), "with=no_cancel_hook",
                    "task a; on-drop say \"drop\"; never\noutside o; cancel a; say \"end\"",
                    "drop end", "-");
}

TEST(a_hog_needs_over_ten_milliseconds_in_one_poll_and_someone_waiting) {
    assert_plays("task a; compute 6ms; block 5ms\ntask b", "", "hog");
    assert_plays("task a; sleep 1ms\ntask b; compute 11ms", "", "hog");
    assert_plays("task a; compute 10ms\ntask b", "", "-");
    assert_plays("task a; compute 6ms; yield; compute 6ms\ntask b; yield 2", "", "-");
    assert_plays("task a; compute 1s", "", "-");
}

TEST(pending_is_silent_unless_this_poll_kept_a_waker) {
    assert_plays("task a; keep-waker; yield; pending", "", "silent-pending");
    assert_plays("task a; keep-waker; pending", "", "-");
    assert_plays("task a; never", "", "-");
}

TEST(a_lock_is_a_fault_only_across_a_wait) {
    assert_plays("task a; lock l; yield; unlock l", "", "lock-across-await");
    assert_plays("task a; lock l; unlock l; yield\ntask b; lock l; say \"b\"", "b", "-");
    assert_plays("task a; lock l; lock l", "", "deadlock");
    assert_string_equal(
        text_field(finding_at(WAKESIM("run", "fifo", "s.wks", "--json"), 0), "blame"), "task");
}

TEST(a_spin_does_not_lose_a_wake_that_lands_just_before_its_bound) {
    test_result run = WAKESIM("check", "busy-poll", "--json", "--runs", "300",
                              write_file("s.wks", "task a; spawn b 40\ntask b; sleep 54ms; never\n"
                                                  "task c; repeat 40 { sleep 56.5ms }"));
    assert_string_equal(finding_kinds(run), "busy-spin");
}

TEST(a_chain_does_not_refuel_itself_with_redundant_wakes) {
    const char *path = write_file("s.wks", "task a; repeat forever { keep-waker; wake a; yield }\n"
                                           "task b; yield until e; cancel a");
    assert_in_range(number_field(WAKESIM("run", "fifo", path, "--json").json, "polls"), 2000, 4000);
}

TEST(outside_actors_wait_for_events_and_tasks_in_any_order) {
    const char *text = "task a; yield; spawn b\ntask b; say \"b\"\n";
    for (int i = 0; i < 200; i++)
        text = test_format("%soutside o%d; wait e%d; fire e%d\n", text, i, i + 1, i);
    assert_plays(test_format("%soutside first; join b; fire e200\noutside x; wait e0; say \"x\"\n"
                             "outside y; wait e0; say \"y\"",
                             text),
                 "b x y", "-");
}

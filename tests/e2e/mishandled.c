/* Campaigns whose own processes are held up or killed, as on a machine that is short of room. */
#include "support/test.h"

/* Runs wakesim with the arguments in the background, and the script once it has a child, $child. */
static test_result meddle(const char *arguments, const char *script) {
    return RUN("bash", "-c",
               test_format("\"$0\" %s --jobs 1 --json & boss=$!; child=; until [[ $child ]]; do "
                           "read -r child _ </proc/$boss/task/$boss/children; "
                           "kill -0 $boss || exit 98; done; %s; wait $boss",
                           arguments, script),
               build_path("wakesim"), build_path("tests/programs/habits.so"));
}

TEST(a_worker_that_hears_of_an_interrupt_late_is_no_finding) {
    test_result result =
        meddle("check fifo --time 9m",
               "kill -STOP $child; kill -TERM $boss $child; sleep 1.2; kill -CONT $child");
    assert_string_equal(finding_kinds(result), "-");
    assert_lacks(result.out, "a worker was killed");
}

TEST(a_worker_that_is_killed_from_outside_is_neither_a_finding_nor_clean) {
    test_result result = meddle("check fifo --runs 200000", "kill -KILL $child");
    assert_status(result, WS_EXIT_INCONCLUSIVE);
    assert_contains(text_field(result.json, "doubt"), "a worker was killed");
}

TEST(the_shortest_guided_campaign_still_runs_something) {
    assert_status(WAKESIM("fuzz", "fifo", "--time", "1ms", "--jobs", "1"), WS_EXIT_CLEAN);
}

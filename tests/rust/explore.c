#include "support/test.h"

#include <stdlib.h>

static test_result explore(const char *program) {
    assert_status(WAKESIM("build", source_path("tests/rust/programs")), WS_EXIT_CLEAN);
    return WAKESIM("explore", "programs.so", "--runs", "2000", "--json", "--", program);
}

static const char *story_of(test_result result, size_t index) {
    return WAKESIM("replay", text_field(finding_at(result, index), "trace")).out;
}

TEST(correct_use_of_std_is_clean) {
    assert_status(explore("uses_std_correctly"), WS_EXIT_CLEAN);
}

/* The count in the message varies, and the race has no libc call at which to switch. */
TEST(a_panic_is_one_crash_with_its_message_and_place) {
    test_result result = explore("loses_update");
    assert_string_equal(finding_kinds(result), "crash");
    assert_contains(story_of(result, 0), "100%s wrong: counted ");
    assert_contains(story_of(result, 0), "src/lib.rs:18");
}

TEST(caught_panics_are_found_and_told_apart) {
    assert_string_equal(finding_kinds(explore("hides_panics")), "crash,crash");
}

TEST(a_deadlock_names_the_users_lines) {
    test_result result = explore("locks_in_both_orders");
    assert_string_equal(finding_kinds(result), "deadlock");
    assert_contains(story_of(result, 0), "lib.rs:25");
}

TEST(an_exit_code_is_passed_on) {
    assert_contains(story_of(explore("unknown"), 0), "status 7");
}

TEST(the_projects_own_flags_leave_the_instrumentation_on) {
    setenv("RUSTFLAGS", "--cfg anything", 1);
    assert_string_equal(finding_kinds(explore("loses_update")), "crash");
    assert_contains(RUN("readelf", "-W", "--dyn-syms", "programs.so").out,
                    "sanitizer_cov_trace_pc");
}

#include "support/test.h"

#include <stdlib.h>

TEST(never_replaces_a_file) {
    write_file("mine/executor.c", "my work");
    test_result refused = WAKESIM("new", "mine");
    assert_status(refused, WS_EXIT_USAGE);
    assert_contains(refused.err, "mine/executor.c exists already");
    assert_string_equal(read_file("mine/executor.c"), "my work");
    assert_status(WAKESIM("new", "mine/executor.c"), WS_EXIT_USAGE);
}

TEST(an_unknown_language_writes_nothing) {
    test_result refused = WAKESIM("new", "mine", "--lang", "c+");
    assert_status(refused, WS_EXIT_USAGE);
    assert_contains(refused.err, "unknown language 'c+'; did you mean");
    assert_false(file_exists("mine"));
}

/* Runs the commands that `new` prints, as pasted into a shell. Returns the campaign's result. */
static test_result follow_advice(test_result made) {
    assert_status(made, WS_EXIT_CLEAN);
    setenv("PATH", test_format("%s:%s", build_path(""), getenv("PATH")), 1);
    const json_t *next = json_object_get(made.json, "next");
    assert_status(RUN("sh", "-c", json_string_value(json_array_get(next, 0))), WS_EXIT_CLEAN);
    return RUN("sh", "-c",
               test_format("%s --runs 3000 --json", json_string_value(json_array_get(next, 1))));
}

TEST(each_template_builds_and_is_clean) {
    assert_status(follow_advice(WAKESIM("new", "it's mine", "--json")), WS_EXIT_CLEAN);
    assert_status(follow_advice(WAKESIM("new", "a/b/", "--lang", "c++", "--json")), WS_EXIT_CLEAN);
}

/* The edit that docs/adapters.md suggests. */
TEST(one_edit_gives_a_finding) {
    test_result made = WAKESIM("new", "mine", "--json");
    assert_status(RUN("sed", "-i", "/state == POLLING/d", "mine/executor.c"), 0);
    assert_string_equal(finding_kinds(follow_advice(made)), "lost-wakeup");
}

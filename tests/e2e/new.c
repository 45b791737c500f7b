#include "support/test.h"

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

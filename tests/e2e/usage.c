#include "support/test.h"

TEST(help_goes_to_standard_output) {
    test_result help = WAKESIM("--help");
    assert_status(help, WS_EXIT_CLEAN);
    assert_contains(help.out, "usage: wakesim COMMAND");
    assert_string_equal(help.err, "");
}

TEST(an_unknown_command_is_bad_usage) {
    test_result unknown = WAKESIM("frobnicate");
    assert_status(unknown, WS_EXIT_USAGE);
    assert_contains(unknown.err, "unknown command 'frobnicate'");
    assert_string_equal(unknown.out, "");
}

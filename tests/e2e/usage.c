#include "support/test.h"

#include <string.h>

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

static void assert_refused(test_result result, const char *message) {
    assert_status(result, WS_EXIT_USAGE);
    assert_contains(result.err, message);
    assert_ptr_equal(strchr(result.err, '\n'), result.err + strlen(result.err) - 1);
    assert_string_equal(result.out, "");
}

TEST(every_command_has_help_with_an_example) {
    const char *list = strstr(WAKESIM("--help").out, "commands:\n");
    size_t commands = 0;
    for (const char *line = strchr(list, '\n') + 1; *line == ' '; line = strchr(line, '\n') + 1) {
        const char *name = test_format("%.*s", (int)strcspn(line + 2, " "), line + 2);
        test_result help = WAKESIM(name, "--help");
        assert_status(help, WS_EXIT_CLEAN);
        assert_contains(help.out, test_format("usage: wakesim %s", name));
        assert_contains(help.out, test_format("  wakesim %s", name));
        commands++;
    }
    assert_true(commands >= 7);
}

TEST(a_typo_gets_the_nearest_name) {
    assert_refused(WAKESIM("chekc", "fifo"), "did you mean 'check'?");
    assert_refused(WAKESIM("check", "fiof"), "did you mean 'fifo'?");
    assert_refused(WAKESIM("check", "fifo", "--rnus=5"), "did you mean '--runs'?");
    assert_refused(WAKESIM("check", "fifo", "--only", "lost-wakeups"),
                   "did you mean 'lost-wakeup'?");
    assert_refused(WAKESIM("check", "fifo", "--without", "cancle"), "did you mean 'cancel'?");
    assert_refused(WAKESIM("check", "fifo", "-o", "cancle=leak"), "did you mean 'cancel'?");
    assert_refused(WAKESIM("run", "fifo", "-o", "cancel=laek"), "did you mean 'leak'?");
    assert_refused(WAKESIM("run", "fifo", write_file("s.wks", "task a\n  yeild\n")),
                   "s.wks:2: unknown statement 'yeild'; did you mean 'yield'?");
}

TEST(a_bad_flag_is_named) {
    assert_refused(WAKESIM("check"), "too few arguments");
    assert_refused(WAKESIM("run", "fifo", "a.wks", "b.wks"), "unexpected argument 'b.wks'");
    assert_refused(WAKESIM("check", "fifo", "--runs"), "--runs needs a value");
    assert_refused(WAKESIM("check", "fifo", "--runs", "0"), "--runs: '0' is not a whole number");
    assert_refused(WAKESIM("check", "fifo", "--seed", "-1"), "--seed: '-1' is not a whole number");
    assert_refused(WAKESIM("check", "fifo", "--time", "soon"), "--time: 'soon' is not a duration");
    assert_refused(WAKESIM("check", "fifo", "--shard", "0/4"), "--shard: '0' is not");
    assert_refused(WAKESIM("check", "fifo", "-o", "cancel"), "not of the form name=value");
    assert_refused(WAKESIM("check", "lifo-slot", "-o", "cap=many"),
                   "-o cap: 'many' is not a whole number");
}

TEST(a_bad_file_is_named) {
    assert_refused(WAKESIM("check", "fifo", "missing.wks"), "missing.wks: No such file");
    assert_refused(WAKESIM("check", "fifo", "."), ".: Is a directory");
    assert_refused(WAKESIM("check", "fifo", "/dev/zero"), "/dev/zero: larger than the limit");
    assert_refused(WAKESIM("check", "fifo", write_file("empty.wks", "# nothing\n")),
                   "empty.wks:1: the scenario has no 'task'");
    assert_refused(WAKESIM("replay", write_file("t.wkt", "task a\n")),
                   "t.wkt:1: this is not a trace");
    assert_refused(WAKESIM("check", "./missing.so"), "./missing.so: No such file");
    assert_refused(WAKESIM("check", write_file("text.so", "hello")), "text.so");
    assert_refused(WAKESIM("check", plugin_path("mishaps")), "defines no wakesim_executor()");
}

TEST(a_bad_table_is_named) {
    static const char *const cases[][2] = {
        {"return 0;", "returned NULL"},
        {"static ws_executor t; return &t;", "struct_size is too small"},
        {"static ws_executor t = {sizeof t}; return &t;", "has no 'create'"},
        {"ws_fail(\"not today\");", "not today"}};
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        write_file(
            "bad.c",
            test_format("#include <wakesim.h>\nconst ws_executor *wakesim_executor(void) { %s }",
                        cases[i][0]));
        assert_status(WAKESIM("build", "bad.c", "--out", "bad.so"), WS_EXIT_CLEAN);
        test_result result = WAKESIM("check", "bad.so");
        assert_status(result, WS_EXIT_USAGE);
        assert_contains(result.err, cases[i][1]);
    }
}

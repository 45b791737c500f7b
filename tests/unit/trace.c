#include "campaign/trace.h"
#include "core/file.h"
#include "support/test.h"

#include <string.h>

static const char TRACE[] = "wakesim trace 1\n"
                            "executor my plug-ins/100%25.so\n"
                            "folder /somewhere\n"
                            "option note=two%0Alines%20\n"
                            "build 00ff\n"
                            "run-size 5000\n"
                            "finding lost-wakeup\n"
                            "fingerprint 0123456789abcdef\n"
                            "hash fedcba9876543210\n"
                            "scenario\n"
                            "  task end\n"
                            "    wait decisions\n"
                            "decisions\n"
                            "  landing 0=1 7=300\n"
                            "  thread 2=1\n"
                            "end\n";

static ws_trace trace;

static ws_status parse(const char *text) {
    return ws_trace_parse(&trace, text, strlen(text), "t.wkt");
}

static void assert_reads_as_the_trace(const char *text) {
    if (parse(text) != WS_OK) fail_msg("%s", ws_error_message());
    ws_buffer buffer;
    ws_trace_print(ws_buffer_open(&buffer), &trace);
    assert_string_equal(test_keep(ws_buffer_close(&buffer)), TRACE);
}

static char *replaced(const char *text, const char *from, const char *to) {
    const char *at = strstr(text, from);
    if (!at) return test_format("%s", text);
    return test_format("%.*s%s%s", (int)(at - text), text, to,
                       replaced(at + strlen(from), from, to));
}

TEST(a_trace_prints_as_it_was_read) {
    assert_reads_as_the_trace(TRACE);
    assert_string_equal(trace.target.name, "my plug-ins/100%.so");
    assert_string_equal(trace.target.options.items[0], "note=two\nlines ");
    assert_int_equal(trace.run.schedule.count, 3);
}

TEST(a_trace_survives_pasting_and_other_editors) {
    assert_reads_as_the_trace(replaced(TRACE, "\n", "\r\n"));
    assert_reads_as_the_trace(replaced(TRACE, "\n", "\r"));
    assert_reads_as_the_trace(test_format("\xEF\xBB\xBF%s", TRACE));
    assert_reads_as_the_trace(test_format("\n      %s", replaced(TRACE, "\n", "  \n\n\t  ")));
    assert_reads_as_the_trace(replaced(TRACE, "\n", "\n\xC2\xA0\xC2\xA0"));
    assert_reads_as_the_trace(replaced(TRACE, "\nhash f", "\n# a remark\nHASH\tF"));
    assert_reads_as_the_trace(replaced(TRACE, "\nend\n", "\nEND"));
}

TEST(a_trace_that_is_cut_anywhere_is_refused) {
    for (size_t size = 0; size < strlen(TRACE) - 1; size++) {
        assert_int_equal(ws_trace_parse(&trace, TRACE, size, "t.wkt"), WS_ERR_INPUT);
        assert_contains(ws_error_message(), "t.wkt:");
    }
}

TEST(damage_is_named_with_its_line) {
    static const char *const cases[][3] = {
        {"trace 1", "trace 2", "t.wkt:1: the trace has format version 2"},
        {"wakesim trace 1", "task a", "t.wkt:1: this is not a trace"},
        {"executor", "exector", "t.wkt:2: unknown field 'exector'; did you mean 'executor'?"},
        {"lost-wakeup", "lost-wake", "t.wkt:7: unknown kind of finding 'lost-wake'; did you mean"},
        {"fedcba98", "fedc", "t.wkt:9: 'fedc76543210' is not 16 hexadecimal digits"},
        {"hash fedcba9876543210\n", "", "the trace has no 'hash'"},
        {"wait decisions", "wiat e", "t.wkt:12: unknown statement 'wiat'"},
        {"7=300", "7", "t.wkt:14: '7' is not a decision"},
        {"7=300", "0=2", "decision 'landing 0' is given twice"},
        {"\nend\n", "\nend\nwakesim trace 1\n", "t.wkt:17: text follows"},
    };
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        assert_int_equal(parse(replaced(TRACE, cases[i][0], cases[i][1])), WS_ERR_INPUT);
        assert_contains(ws_error_message(), cases[i][2]);
    }
}

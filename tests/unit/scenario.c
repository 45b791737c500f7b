#include "core/file.h"
#include "scenario/contract.h"
#include "scenario/edit.h"
#include "scenario/generate.h"
#include "scenario/parse.h"
#include "scenario/print.h"
#include "support/test.h"

#include <string.h>

static const char EVERY_STATEMENT[] = "root main\n"
                                      "  yield\n"
                                      "  yield 3\n"
                                      "  yield until done\n"
                                      "  respawn until done\n"
                                      "  pingpong until done\n"
                                      "  select done early late\n"
                                      "  spawn worker 4\n"
                                      "  timeout 1.5s worker\n"
                                      "task worker\n"
                                      "  hold guard\n"
                                      "  on-drop fire done\n"
                                      "  on-drop {\n"
                                      "    repeat 2 { say \"a \\\"b\\\" \\\\ {i} # ;\" }\n"
                                      "    detach worker\n"
                                      "  }\n"
                                      "  keep-waker\n"
                                      "  pending\n"
                                      "  pending until late\n"
                                      "  compute 20us\n"
                                      "  block 1ms\n"
                                      "  blocking 0ms\n"
                                      "  lock cache\n"
                                      "  unlock cache\n"
                                      "  repeat forever { sleep 5ms }\n"
                                      "  never\n"
                                      "outside network\n"
                                      "  wait early\n"
                                      "  join worker\n"
                                      "  wake worker 2\n"
                                      "  wake-once worker\n"
                                      "  drop-waker worker\n"
                                      "  cancel worker\n"
                                      "  shutdown\n"
                                      "  destroy\n";

static ws_scenario scenario, other;

static char *printed(const ws_scenario *subject) {
    ws_buffer buffer;
    ws_scenario_print(ws_buffer_open(&buffer), subject, "", NULL);
    return test_keep(ws_buffer_close(&buffer));
}

static char *reprinted(const char *text) {
    if (ws_scenario_parse(&scenario, text, strlen(text), "s.wks", 1) != WS_OK)
        fail_msg("%s", ws_error_message());
    return printed(&scenario);
}

static uint64_t ops_in(const ws_scenario *subject) {
    uint64_t ops = 0;
    for (size_t i = 0; i < subject->statements.count; i++)
        ops |= 1ULL << subject->statements.items[i].op;
    return ops;
}

TEST(every_statement_prints_as_it_was_written) {
    assert_string_equal(reprinted(EVERY_STATEMENT), EVERY_STATEMENT);
    assert_int_equal(ops_in(&scenario), (1ULL << WS_OPS) - 1);
}

TEST(the_way_a_file_is_typed_or_saved_carries_no_meaning) {
    static const char *const spellings[] = {
        "task café\r\n  repeat 2 {\r\n    yield\r\n  }\r\n  sleep 1ms\r\n",
        "task café\r  repeat 2 { yield }\r  sleep 1ms",
        "\xEF\xBB\xBFtask café\n\trepeat\t2\t{\tyield\t}\n\tsleep 1000us\n",
        "TASK café; Repeat 2 {YIELD;};; SLEEP 1MS;",
        "# caf\xE9 in Latin-1\n\n      task café # here\nrepeat 2\n{\nyield 1\n}\nsleep 0.001s  "
        "\n\n",
        "task\xC2\xA0"
        "café\n\xC2\xA0\xC2\xA0repeat 2 { yield }\nsleep 1ms\n"};
    for (size_t i = 0; i < WS_COUNT(spellings); i++)
        assert_string_equal(reprinted(spellings[i]),
                            "task café\n  repeat 2 { yield }\n  sleep 1ms\n");
}

TEST(a_mistake_is_named_with_its_line) {
    static const char *const cases[][2] = {
        {"task a\n  yeild", "s.wks:2: unknown statement 'yeild'; did you mean 'yield'?"},
        {"task reader\n\ntask b\n  cancel raeder",
         "s.wks:4: there is no task named 'raeder'; did you mean 'reader'?"},
        {"task a\r\n\r\nyield untill e",
         "s.wks:3: 'untill' is not a whole number from 0 to 1,000,000,000; did you mean 'until'?"},
        {"yield", "s.wks:1: a statement must follow"},
        {"task a\ntask a", "s.wks:2: 'a' is declared twice"},
        {"root a\nroot b", "s.wks:2: a scenario can have only one root"},
        {"task a\nrepeat 2 {\nyield\ntask b", "s.wks:2: this '{' is never closed"},
        {"task a\nyield\n}", "s.wks:3: this '}' closes nothing"},
        {"task a\nrepeat 2\nyield", "s.wks:2: 'repeat' needs a block"},
        {"task a\nsleep 5", "s.wks:2: '5' is not a duration"},
        {"task a\nsleep 9999999999s", "s.wks:2: '9999999999s' is longer than the limit"},
        {"task a\nyield -1", "s.wks:2: '-1' is not a whole number"},
        {"task a\nsay hello", "s.wks:2: 'say' needs a text in double quotes"},
        {"task a\nsay \"hello\nyield", "s.wks:2: the text has no closing"},
        {"task a\nsay “hello”", "s.wks:2: text needs straight quotes"},
        {"task a\nsay \"caf\xE9\"", "s.wks:2: this is not valid UTF-8"},
        {"task a\nsay \"\x1b[2J\"", "s.wks:2: the text holds the control character 0x1b"},
        {"task a\nwait e fire e", "s.wks:2: unexpected 'fire' after 'wait'"},
        {"task a\nrespawn e", "s.wks:2: 'respawn' needs 'until EVENT'"},
        {"task a // note", "s.wks:1: unexpected '/'; a comment starts with '#'"},
        {"task a\noutside o\nyield", "s.wks:3: 'yield' cannot be used in an outside actor"},
        {"task a\non-drop wait e", "s.wks:2: 'wait' cannot be used in 'on-drop'"},
        {"task a\ncancel o\noutside o",
         "s.wks:2: 'cancel' needs a task, and 'o' is an outside actor"},
    };
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        const char *text = cases[i][0];
        assert_int_equal(ws_scenario_parse(&scenario, text, strlen(text), "s.wks", 1),
                         WS_ERR_INPUT);
        assert_contains(ws_error_message(), cases[i][1]);
    }
}

TEST(utf16_and_deep_nesting_are_refused_by_name) {
    assert_int_equal(ws_scenario_parse(&scenario, "\xFF\xFEt\0a\0", 6, "s.wks", 1), WS_ERR_INPUT);
    assert_contains(ws_error_message(), "UTF-16");
    char *text = "task a\n";
    for (int depth = 0; depth <= WS_NESTING_MAX; depth++)
        text = test_format("%srepeat 1 {\n", text);
    assert_int_equal(ws_scenario_parse(&scenario, text, strlen(text), "s.wks", 1), WS_ERR_INPUT);
    assert_contains(ws_error_message(), "s.wks:66: blocks nest deeper than the limit of 64");
}

TEST(the_generator_uses_the_whole_contract_and_nothing_else) {
    uint64_t used = 0;
    uint64_t used_by_all = UINT64_MAX;
    uint64_t largest_burst = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        ws_generate(&scenario, seed, &(ws_generator_settings){0});
        used |= ops_in(&scenario);
        used_by_all &= ops_in(&scenario);
        for (size_t i = 0; i < scenario.statements.count; i++) {
            const ws_statement *statement = &scenario.statements.items[i];
            if (statement->op == WS_OP_SPAWN)
                largest_burst = WS_MAX(largest_burst, statement->amount);
            if (statement->op == WS_OP_PENDING)
                assert_int_equal(statement[-1].op, WS_OP_KEEP_WAKER);
        }
    }
    uint64_t left_out = 1ULL << WS_OP_PENDING_UNTIL | 1ULL << WS_OP_BLOCK | 1ULL << WS_OP_LOCK |
                        1ULL << WS_OP_UNLOCK | 1ULL << WS_OP_SAY;
    assert_int_equal(used, ((1ULL << WS_OPS) - 1) & ~left_out);
    assert_int_equal(used_by_all, 0);
    assert_int_equal(largest_burst, 1025);
}

TEST(a_statement_that_is_left_out_never_appears) {
    for (uint32_t op = WS_OP_ROOT; op < WS_OPS; op++) {
        if (!ws_op_forms[op].keyword) continue;
        ws_generator_settings settings = {0};
        assert_int_equal(ws_generator_leave_out(&settings, ws_op_forms[op].keyword), WS_OK);
        for (uint64_t seed = 0; seed < 1500; seed++) {
            ws_generate(&scenario, seed, &settings);
            if (ops_in(&scenario) & 1ULL << op)
                fail_msg("%s in\n%s", ws_op_forms[op].keyword, printed(&scenario));
        }
    }
}

TEST(hazards_are_made_safe) {
    reprinted("task a; pending 3; pending until e; lock l; compute 1s; spawn b 9000\n"
              "task b; spawn a; repeat forever { yield }\n"
              "outside o; spawn a");
    ws_scenario_keep_contract(&scenario, 10);
    assert_string_equal(printed(&scenario),
                        "task a\n  yield\n  wait e\n  yield\n  compute 9ms\n  spawn b 9\n"
                        "task b\n  spawn a 0\n  repeat 667 { yield }\n"
                        "outside o\n  spawn a\n");
}

TEST(any_cut_leaves_a_scenario_that_parses) {
    ws_scenario whole = {0};
    reprinted(EVERY_STATEMENT);
    ws_scenario_copy(&whole, &scenario);
    uint32_t count = (uint32_t)whole.statements.count;
    for (uint32_t first = 0; first < count; first++) {
        for (uint32_t end = first + 1; end <= count; end++) {
            ws_scenario_cut(&other, &whole, first, end);
            const char *text = printed(&other);
            assert_string_equal(reprinted(text), text);
        }
    }
    ws_scenario_cut(&other, &whole, whole.actors.items[1].header, whole.actors.items[1].header + 1);
    assert_lacks(printed(&other), "worker");
    ws_scenario_free(&whole);
}

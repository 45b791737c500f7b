/* Seeded properties of the text form, the fuzzers' encoding, the mutator and the shrinker. */
#include "../../fuzz/mutate.h"
#include "campaign/fuzz_board.h"
#include "campaign/shrink.h"
#include "campaign/target.h"
#include "core/file.h"
#include "scenario/contract.h"
#include "scenario/parse.h"
#include "scenario/print.h"
#include "support/test.h"

#include <string.h>

static const ws_generator_settings defaults;
static ws_case first, second;
static ws_input input;
static uint8_t bytes[WS_INPUT_BYTES_MAX + 100];

static const char *text_of(const ws_scenario *scenario) {
    ws_buffer text;
    ws_scenario_print(ws_buffer_open(&text), scenario, "", NULL);
    return test_keep(ws_buffer_close(&text));
}

static void decode(ws_case *run, size_t size, const ws_generator_settings *settings) {
    ws_input_read(&input, bytes, size);
    ws_input_decode(&input, settings, &run->scenario, &run->schedule);
}

static size_t draw_bytes(ws_random *random) {
    size_t size = ws_random_below(random, ws_random_one_in(random, 8) ? sizeof bytes : 120);
    for (size_t i = 0; i < size; i++)
        bytes[i] = ws_random_one_in(random, 2) ? 0 : (uint8_t)ws_random_next(random);
    return size;
}

static size_t encode_generated(uint64_t seed, const ws_schedule *schedule) {
    ws_generate(&first.scenario, seed, &defaults);
    const ws_choice_source choices = {1U << WS_CHOICE_THREAD, seed, schedule};
    assert_int_equal(ws_input_encode(&input, &first.scenario, &choices), WS_OK);
    return ws_input_write(&input, bytes, sizeof bytes);
}

static void load(const char *name) {
    static ws_target target;
    target.name = build_path(test_format("lib/wakesim/executors/%s.so", name));
    assert_int_equal(ws_target_load(&target), WS_OK);
}

TEST(what_is_printed_parses_to_the_same) {
    ws_random random = {1};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        decode(&first, seed % 2 ? draw_bytes(&random) : encode_generated(seed, NULL), &defaults);
        const char *text = text_of(&first.scenario);
        if (ws_scenario_parse(&second.scenario, text, strlen(text), "printed", 1) != WS_OK)
            fail_msg("%s\n%s", ws_error_message(), text);
        assert_string_equal(text_of(&second.scenario), text);
    }
}

TEST(what_is_encoded_decodes_to_the_same) {
    ws_decision decisions[] = {{WS_CHOICE_ACTOR, 0, 1}, {WS_CHOICE_LANDING, 700, 1025}};
    const ws_schedule schedule = {decisions, 2, 2};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        decode(&second, encode_generated(seed, &schedule), &defaults);
        assert_int_equal(second.scenario.statements.count, first.scenario.statements.count);
        for (size_t i = 0; i < first.scenario.statements.count; i++) {
            const ws_statement *was = &first.scenario.statements.items[i];
            const ws_statement *is = &second.scenario.statements.items[i];
            bool is_time = ws_op_forms[was->op].amount_kind == WS_AMOUNT_DURATION;
            assert_int_equal(is->op, was->op);
            assert_int_equal(is->name, was->name);
            assert_int_equal(is->amount, is_time ? was->amount / 1000 * 1000 : was->amount);
        }
        assert_int_equal(second.schedule.count, 2);
        assert_memory_equal(second.schedule.items, decisions, sizeof decisions);
        assert_int_equal(input.seeded_kinds, 1U << WS_CHOICE_THREAD);
        assert_int_equal(input.seed, seed);
    }
}

TEST(version_1_keeps_its_meaning) {
    static const char saved[] = "WSF1\2\0\7\0\0\0"
                                "\0\5\0\0\0\0"
                                "\32\0\0\0\0\0"
                                "\16\11\0\0\0\0"
                                "\37\0\0\0\0\0"
                                "\22\0\334\5\0\0"
                                "\1\11\0\0\0\0"
                                "\3\0\3\0\0\0"
                                "\360\1\2\0\1\0";
    memcpy(bytes, saved, sizeof saved);
    decode(&first, sizeof saved - 1, &defaults);
    const char *text = "task a; on-drop cancel b; sleep 1.5ms; root b; yield 3";
    assert_int_equal(ws_scenario_parse(&second.scenario, text, strlen(text), "meant", 1), WS_OK);
    assert_string_equal(text_of(&first.scenario), text_of(&second.scenario));
    assert_memory_equal(first.schedule.items, (&(ws_decision){WS_CHOICE_LANDING, 1, 2}),
                        sizeof(ws_decision));
    assert_int_equal(input.seeded_kinds, WS_CHOICES_ALL & ~(1U << WS_CHOICE_LANDING));
}

TEST(any_bytes_keep_the_contract) {
    load("fifo");
    ws_random random = {2};
    ws_fuzz_case decoded = {0};
    for (int round = 0; round < 600; round++) {
        ws_fuzz_decode(&decoded, bytes, draw_bytes(&random), &defaults);
        ws_choice_source choices = ws_fuzz_choices(&decoded, 0);
        ws_outcome outcome = ws_run(&decoded.run.scenario, &choices);
        if (outcome.kinds || outcome.end != WS_RUN_JUDGED)
            fail_msg("kinds %#x, end %d:\n%s", outcome.kinds, outcome.end,
                     text_of(&decoded.run.scenario));
    }
    ws_case_free(&decoded.run);
}

TEST(any_bytes_obey_the_generators_flags) {
    ws_generator_settings settings = {.max_tasks = 2};
    static const char *const words[] = {"cancel", "select", "outside", "repeat", "on-drop"};
    for (size_t i = 0; i < WS_COUNT(words); i++)
        assert_int_equal(ws_generator_leave_out(&settings, words[i]), WS_OK);
    ws_random random = {3};
    for (int round = 0; round < 1000; round++) {
        decode(&first, draw_bytes(&random), &settings);
        assert_in_range(ws_scenario_task_count(&first.scenario), 1, 2);
        const char *text = text_of(&first.scenario);
        for (size_t i = 0; i < WS_COUNT(words); i++) assert_lacks(text, words[i]);
    }
}

/* Statements between the common start and the common end of the two. */
static size_t distance(const ws_scenario *a, const ws_scenario *b) {
    size_t counts[] = {a->statements.count, b->statements.count};
    size_t same = 0;
    while (same < WS_MIN(counts[0], counts[1]) &&
           a->statements.items[same].op == b->statements.items[same].op)
        same++;
    while (same < WS_MIN(counts[0], counts[1]) &&
           a->statements.items[counts[0] - 1].op == b->statements.items[counts[1] - 1].op)
        counts[0]--, counts[1]--;
    return WS_MAX(counts[0], counts[1]) - same;
}

TEST(a_changed_byte_changes_little) {
    ws_random random = {4};
    int small = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        size_t size = encode_generated(seed, NULL);
        bytes[ws_random_below(&random, (uint32_t)size)] = (uint8_t)ws_random_next(&random);
        decode(&second, size, &defaults);
        small += distance(&first.scenario, &second.scenario) <= 2;
    }
    assert_in_range(small, 900, 1000);
}

TEST(mutants_are_whole_fit_their_room_and_reach_every_statement) {
    uint8_t other[WS_INPUT_BYTES_MAX];
    size_t other_size = encode_generated(7, NULL);
    memcpy(other, bytes, other_size);
    ws_random random = {5};
    uint64_t seen = 0;
    size_t size = 0;
    for (uint32_t round = 0; round < 5000; round++) {
        if (round % 50 == 0) size = draw_bytes(&random);
        size_t room = round % 9 ? WS_INPUT_BYTES_MAX : 40;
        size = ws_mutate((ws_bytes){bytes, size}, (ws_bytes){other, other_size},
                         ws_random_one_in(&random, 2) ? WS_ANY_SIZE : WS_LIKE_SIZE, bytes, room,
                         &random);
        assert_in_range(size, WS_INPUT_HEADER_BYTES, room);
        assert_int_equal((size - WS_INPUT_HEADER_BYTES) % WS_INPUT_RECORD_BYTES, 0);
        decode(&first, size, &defaults);
        for (size_t i = 0; i < first.scenario.statements.count; i++)
            seen |= 1ULL << first.scenario.statements.items[i].op;
    }
    uint64_t never =
        1ULL << WS_OP_PENDING_UNTIL | 1ULL << WS_OP_LOCK | 1ULL << WS_OP_UNLOCK | 1ULL << WS_OP_SAY;
    assert_int_equal(seen, ((1ULL << WS_OPS) - 1) & ~never);
}

TEST(shrinking_keeps_the_finding_and_the_contract) {
    load("front-requeue");
    for (uint64_t seed = 0, shrunk = 0; shrunk < 12; seed++) {
        assert_true(seed < 1000);
        ws_generate(&first.scenario, seed, &(ws_generator_settings){.max_tasks = 40});
        first.schedule.count = 0;
        ws_diagnosis diagnosis;
        ws_diagnose(&first.scenario, &(ws_choice_source){0}, NULL, NULL, &diagnosis);
        if (diagnosis.outcome.kinds != WS_KIND_BIT(WS_STARVATION)) continue;
        size_t before = first.scenario.statements.count;
        assert_true(ws_shrink(&first, &diagnosis.causes[WS_STARVATION]));
        ws_choice_source choices = ws_case_choices(&first);
        assert_int_equal(ws_run(&first.scenario, &choices).kinds, WS_KIND_BIT(WS_STARVATION));
        assert_true(first.scenario.statements.count <= before);
        const char *text = text_of(&first.scenario);
        ws_scenario_keep_contract(&first.scenario, WS_TASK_BUDGET_DEFAULT);
        assert_string_equal(text_of(&first.scenario), text);
        shrunk++;
    }
}

static uint64_t hash_of_seed(uint64_t seed) {
    ws_generate(&first.scenario, seed, &(ws_generator_settings){.max_tasks = 40});
    return ws_run(&first.scenario, &(ws_choice_source){WS_CHOICES_ALL, seed, NULL}).hash;
}

TEST(threaded_seeds_have_the_same_hashes_forwards_and_backwards) {
    uint64_t hashes[1000];
    load("work-stealing");
    for (size_t seed = 0; seed < WS_COUNT(hashes); seed++) hashes[seed] = hash_of_seed(seed);
    for (size_t seed = WS_COUNT(hashes); seed-- > 0;)
        assert_int_equal(hash_of_seed(seed), hashes[seed]);
    assert_int_not_equal(hashes[1], hashes[2]);
}

/* The harness and the mutator under libFuzzer, which finds these by name. */
#include "campaign/fuzz_board.h"
#include "campaign/target.h"
#include "frontier.h"
#include "harness.h"
#include "mutate.h"
#include "os/hooks.h"

enum { SCHEDULES = 8, ENGINES_PICK_ONE_IN = 4, ANY_SIZE_ONE_IN = 32 };

#define ENTRY(type, name, parameters) WS_HOOK_WITH(used, "LLVMFuzzer" #name, type, name, parameters)

__attribute__((section("__libfuzzer_extra_counters"), used,
               aligned(64))) static uint8_t counters[WS_COUNTERS];

/* libFuzzer refuses code with these hooks, as it does with feedback.c's. Ours are linked first. */
WS_HOOK_WITH(used, "__sanitizer_cov_trace_pc_guard_init", void, guards, (void)) {}
WS_HOOK_WITH(used, "__sanitizer_cov_trace_pc_guard", void, guard, (void)) {
    ws_feedback_note_block(__builtin_return_address(0));
}

/* libFuzzer's seeds have 31 bits, and come round too soon to start a stream from. */
static ws_random *stream(unsigned seed) {
    static ws_random random;
    random.state += seed;
    return &random;
}

ENTRY(int, Initialize, (int *argc, char ***argv)) {
    ws_harness_load(*argc, *argv);
    return 0;
}

ENTRY(int, TestOneInput, (const uint8_t *bytes, size_t size)) {
    static uint32_t schedules;
    if (!schedules) {
        ws_harness_begin();
        /* On one thread, and with code to explore, another input is worth more. */
        schedules = ws_fuzz_has_coverage() && !ws_target_has_threads() ? 1 : SCHEDULES;
    }
    ws_harness_run(bytes, size, schedules, counters);
    ws_frontier_note(counters + WS_STATE_COUNTERS,
                     (ws_bytes){bytes, WS_MIN(size, WS_INPUT_BYTES_MAX)}, ws_events_count(),
                     stream(0));
    return 0;
}

static size_t mutate(ws_bytes input, ws_bytes other, uint8_t *out, size_t room, unsigned seed) {
    ws_random *random = stream(seed);
    if (!ws_frontier_exists() || ws_random_one_in(random, ANY_SIZE_ONE_IN))
        return ws_mutate(input, other, WS_ANY_SIZE, out, room, random);
    if (!ws_random_one_in(random, ENGINES_PICK_ONE_IN)) input = ws_frontier_pick();
    return ws_mutate(input, other, WS_LIKE_SIZE, out, room, random);
}

ENTRY(size_t, CustomMutator, (uint8_t * bytes, size_t size, size_t room, unsigned seed)) {
    return mutate((ws_bytes){bytes, size}, (ws_bytes){0}, bytes, room, seed);
}

ENTRY(size_t, CustomCrossOver,
      (const uint8_t *bytes, size_t size, const uint8_t *other, size_t other_size, uint8_t *out,
       size_t room, unsigned seed)) {
    return mutate((ws_bytes){bytes, size}, (ws_bytes){other, other_size}, out, room, seed);
}

/* The harness and the mutator under libFuzzer, which finds these by name. */
#include "campaign/fuzz_board.h"
#include "campaign/target.h"
#include "frontier.h"
#include "harness.h"
#include "mutate.h"
#include "os/hooks.h"

enum { SCHEDULES = 8, ENGINES_PICK_ONE_IN = 8 };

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
                     (ws_frontier_input){bytes, WS_MIN(size, WS_INPUT_BYTES_MAX)},
                     ws_events_count(), stream(0));
    return 0;
}

ENTRY(size_t, CustomMutator, (uint8_t * bytes, size_t size, size_t room, unsigned seed)) {
    ws_random *random = stream(seed);
    if (!ws_random_one_in(random, ENGINES_PICK_ONE_IN)) {
        ws_frontier_input rare = ws_frontier_pick();
        if (rare.bytes) return ws_mutate_cheaply(rare.bytes, rare.size, bytes, room, random);
    }
    return ws_mutate(bytes, size, NULL, 0, bytes, room, random);
}

ENTRY(size_t, CustomCrossOver,
      (const uint8_t *bytes, size_t size, const uint8_t *other, size_t other_size, uint8_t *out,
       size_t room, unsigned seed)) {
    return ws_mutate(bytes, size, other, other_size, out, room, stream(seed));
}

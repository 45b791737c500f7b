/* Partial order sampling (Yuan, Yang and Gu, CAV 2018): each pending step has a random priority,
 * and the highest runs. Steps on the same object then draw again, so that orders of conflicting
 * steps are sampled more evenly than orders of independent ones. */
#include "world/strategy.h"

static uint32_t priorities[WS_THREADS_MAX];
static const void *last_object; /* Of the step that was picked last. */

static void admit(const ws_thread *thread) {
    priorities[thread->number] = ws_roll();
    last_object = NULL;
}

static uint32_t pick(uint32_t options) {
    priorities[ws_threads.current] = ws_roll();
    const void *conflict = last_object ? last_object : priorities;
    uint64_t best = 0;
    for (uint32_t option = 0; option < options; option++) {
        const ws_thread *thread = ws_scheduler_option(option);
        /* Without a branch, which would be as hard to predict as the draw. */
        uint32_t *priority = &priorities[thread->number];
        *priority ^= ws_roll() & -(uint32_t)(thread->object == conflict);
        best = WS_MAX(best, (uint64_t)*priority << 32 | option);
    }
    last_object = ws_scheduler_option((uint32_t)best)->object;
    return (uint32_t)best;
}

const ws_thread_strategy ws_pos = {.name = "pos", .pick = pick, .admit = admit};

/* Partial order sampling (Yuan, Yang and Gu, CAV 2018): each pending step has a random priority,
 * and the highest runs. Steps on the same object then draw again, so that orders of conflicting
 * steps are sampled more evenly than orders of independent ones. */
#include "world/strategy.h"

static uint32_t priorities[WS_THREADS_MAX];

static void admit(ws_random *random, const ws_thread *thread) {
    priorities[thread->number] = (uint32_t)ws_random_next(random);
}

static uint32_t pick(ws_random *random, uint32_t options) {
    uint32_t best = ws_strategy_highest(priorities, options);
    const ws_thread *chosen = ws_scheduler_option(best);
    for (uint32_t option = 0; option < options; option++) {
        const ws_thread *thread = ws_scheduler_option(option);
        if (thread == chosen || (chosen->object && thread->object == chosen->object))
            admit(random, thread);
    }
    return best;
}

const ws_thread_strategy ws_pos = {.name = "pos", .share = 2, .pick = pick, .admit = admit};

/* Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010):
 * the thread of highest priority runs, and at a few random steps it drops to the lowest.
 *
 * The paper spreads those steps over the run's known length. A run here may not learn from earlier
 * ones, so the seed guesses the length too. */
#include "world/strategy.h"

enum { CHANGES_MAX = 4, LENGTH_LEAST = 8, LENGTH_DOUBLINGS = 9 };
#define FIRST_PRIORITIES 0x80000000U

static uint32_t priorities[WS_THREADS_MAX];
static uint64_t settled_at; /* The epoch in which the current thread was last found the highest. */
static uint32_t lowest, changes_left, steps_to_change, gap;

static void begin(void) {
    lowest = FIRST_PRIORITIES;
    settled_at = UINT64_MAX;
    changes_left = 1 + ws_roll_below(CHANGES_MAX);
    gap = (uint32_t)LENGTH_LEAST << ws_roll_below(LENGTH_DOUBLINGS);
    steps_to_change = ws_roll_below(gap);
}

static void admit(const ws_thread *thread) {
    priorities[thread->number] = FIRST_PRIORITIES | ws_roll();
}

static void demote(const ws_thread *thread) {
    priorities[thread->number] = --lowest;
    settled_at = UINT64_MAX;
}

static uint32_t highest(uint32_t options) {
    uint64_t best = 0;
    for (uint32_t option = 0; option < options; option++) {
        uint64_t rank = (uint64_t)priorities[ws_scheduler_option(option)->number] << 32 | option;
        best = WS_MAX(best, rank);
    }
    return (uint32_t)best;
}

static uint32_t pick(uint32_t options) {
    if (changes_left && !steps_to_change--) {
        demote(ws_self);
        changes_left--;
        /* The steps that make up one bug tend to lie close together. */
        if (gap > LENGTH_LEAST && !ws_roll_below(2)) gap /= 2;
        steps_to_change = ws_roll_below(gap);
    }
    if (settled_at == ws_scheduler.epoch) return 0;
    settled_at = ws_scheduler.epoch;
    return highest(options);
}

const ws_thread_strategy ws_pct = {"pct", pick, begin, admit, demote};

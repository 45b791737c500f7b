/* Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010):
 * the thread of highest priority runs, and at a few random steps it drops to the lowest.
 *
 * The paper spreads those steps over the run's known length. A run here may not learn from earlier
 * ones, so the seed guesses the length too. */
#include "world/strategy.h"

enum { CHANGES_MAX = 4, LENGTH_LEAST = 8, LENGTH_DOUBLINGS = 9 };
#define FIRST_PRIORITIES 0x80000000U

static uint32_t priorities[WS_THREADS_MAX];
static uint32_t lowest, changes_left, steps_to_change, gap;

static void begin(ws_random *random) {
    lowest = FIRST_PRIORITIES;
    changes_left = 1 + ws_random_below(random, CHANGES_MAX);
    gap = (uint32_t)LENGTH_LEAST << ws_random_below(random, LENGTH_DOUBLINGS);
    steps_to_change = ws_random_below(random, gap);
}

static void admit(ws_random *random, const ws_thread *thread) {
    priorities[thread->number] = FIRST_PRIORITIES | (uint32_t)ws_random_next(random);
}

static void demote(const ws_thread *thread) {
    priorities[thread->number] = --lowest;
}

static uint32_t pick(ws_random *random, uint32_t options) {
    if (changes_left && !steps_to_change--) {
        demote(ws_self);
        changes_left--;
        /* The steps that make up one bug tend to lie close together. */
        if (gap > LENGTH_LEAST && ws_random_one_in(random, 2)) gap /= 2;
        steps_to_change = ws_random_below(random, gap);
    }
    return ws_strategy_highest(priorities, options);
}

const ws_thread_strategy ws_pct = {"pct", 2, pick, begin, admit, demote};

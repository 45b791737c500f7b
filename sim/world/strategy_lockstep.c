/* Keeps the threads abreast: each takes one step in turn, after their creator has had time to start
 * them all. It finds what needs a whole crowd at the same point at once, such as a deadlock among a
 * hundred philosophers. */
#include "world/strategy.h"

enum { HEAD_START_STEPS = 32 };

static uint32_t head_start, slip_odds;

static void begin(void) {
    slip_odds = 4U << 2 * ws_roll_below(8);
}

static void admit(const ws_thread *thread) {
    (void)thread;
    head_start = HEAD_START_STEPS;
}

static uint32_t pick(uint32_t options) {
    if (ws_scheduler_option(0) != ws_self) head_start = 0;
    if (head_start) {
        head_start--;
        return 0;
    }
    if (!ws_roll_below(slip_odds)) return ws_roll_below(options);
    return ws_scheduler_option(0) == ws_self;
}

const ws_thread_strategy ws_lockstep = {
    .name = "lockstep", .pick = pick, .begin = begin, .admit = admit};

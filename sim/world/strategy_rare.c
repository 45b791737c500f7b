/* Switches rarely, so that one thread gets far while another stands inside a narrow window. */
#include "world/strategy.h"

static uint32_t odds;

static void begin(ws_random *random) {
    odds = 4U << ws_random_below(random, 7);
}

static uint32_t pick(ws_random *random, uint32_t options) {
    bool can_go_on = ws_scheduler_option(0) == ws_self;
    if (!can_go_on) return ws_random_below(random, options);
    return ws_random_one_in(random, odds) ? 1 + ws_random_below(random, options - 1) : 0;
}

const ws_thread_strategy ws_rare = {.name = "rare", .share = 2, .pick = pick, .begin = begin};

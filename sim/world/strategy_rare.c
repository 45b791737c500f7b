/* Switches rarely, so that one thread gets far while another stands inside a narrow window. */
#include "world/strategy.h"

static uint32_t odds;

static void begin(void) {
    odds = 4U << ws_roll_below(7);
}

static uint32_t pick(uint32_t options) {
    bool can_go_on = ws_scheduler_option(0) == ws_self;
    if (!can_go_on) return ws_roll_below(options);
    return !ws_roll_below(odds) ? 1 + ws_roll_below(options - 1) : 0;
}

const ws_thread_strategy ws_rare = {.name = "rare", .pick = pick, .begin = begin};

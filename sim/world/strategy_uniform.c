/* Any runnable thread, at every step. Good at bugs that need several switches close together. */
#include "world/strategy.h"

static uint32_t pick(uint32_t options) {
    return ws_roll_below(options);
}

const ws_thread_strategy ws_uniform = {.name = "uniform", .pick = pick};

/* Any runnable thread, at every step. Good at bugs that need several switches close together. */
#include "world/strategy.h"

const ws_thread_strategy ws_uniform = {.name = "uniform", .share = 2, .pick = ws_random_below};

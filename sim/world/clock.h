/* Virtual time. It starts at 0 in each run, and moves only when told to. */
#pragma once

#include "core/base.h"

/* Anyone may add to it: threads whose deadlines pass become runnable at the next scheduling step.
 */
extern uint64_t ws_now_ns;

/* The earliest moment at which a blocked thread would wake by itself, or WS_NEVER. */
uint64_t ws_clock_next_deadline(void);

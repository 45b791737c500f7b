/* For each piece of the target's code, a cheap input that reaches it. A slip that needs several
 * conditions lies one step past code that few runs reach, but libFuzzer spreads its time almost
 * evenly over its corpus. */
#pragma once

#include "feedback.h"
#include "mutate.h"

/* After the input has run, and made so many events. */
void ws_frontier_note(const uint8_t code[WS_CODE_COUNTERS], ws_bytes input, uint64_t events,
                      ws_random *random);

bool ws_frontier_exists(void); /* Not if the target gives no coverage. */

/* An input for the code that has had the least time. */
ws_bytes ws_frontier_pick(void);

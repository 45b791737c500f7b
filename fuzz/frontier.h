/* For each piece of the target's code, a cheap input that reaches it. A slip that needs several
 * conditions lies one step past code that few runs reach, but libFuzzer spreads its time almost
 * evenly over its corpus. */
#pragma once

#include "core/random.h"
#include "feedback.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ws_frontier_input;

/* After the input has run, and made so many events. */
void ws_frontier_note(const uint8_t code[WS_CODE_COUNTERS], ws_frontier_input input,
                      uint64_t events, ws_random *random);

/* An input for the code that has had the least time. Its bytes are NULL if none is known. */
ws_frontier_input ws_frontier_pick(void);

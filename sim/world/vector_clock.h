/* Vector clocks. A ws_handover is the number of one, or 0 before it is first needed. */
#pragma once

#include "world/thread.h"

typedef struct {
    WS_LIST(int32_t) times;
    uint32_t width; /* Of each clock: a multiple of four, and at least the number of threads. */
    uint32_t count;
} ws_vector_clock_pool;

extern ws_vector_clock_pool ws_vector_clocks;

static inline int32_t *ws_vector_clock(ws_handover clock) {
    return ws_vector_clocks.times.items + (size_t)clock * ws_vector_clocks.width;
}

void ws_vector_clocks_begin(void);
void ws_vector_clocks_widen(uint32_t thread_count);
void ws_vector_clock_join(ws_handover *into, ws_handover from);
void ws_vector_clock_copy(ws_handover *into, ws_handover from);

/* What an engine learns from a run: the target's code coverage, and the simulator's own states. */
#pragma once

#include "core/base.h"

enum {
    WS_STATE_COUNTERS = 2048,
    WS_CODE_COUNTERS = 8192,
    WS_COUNTERS = WS_STATE_COUNTERS + WS_CODE_COUNTERS
};

/* Around one run of the loaded target. `kinds` are WS_FEEDBACK_* bits. */
void ws_feedback_begin(uint8_t counters[WS_COUNTERS], uint32_t kinds);
void ws_feedback_end(void);

/* For hooks in instrumented code. */
void ws_feedback_note_block(const void *address);
void ws_feedback_add_counters(uint8_t *start, const uint8_t *end);

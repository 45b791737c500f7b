/* A coverage-guided campaign on the loaded target. */
#pragma once

#include "campaign/engine.h"
#include "campaign/fuzz_board.h"

typedef struct {
    ws_engine engine;
    uint32_t feedback; /* WS_FEEDBACK_* bits. */
    ws_texts corpora;  /* All are read, and what is new goes to the first. */
} ws_fuzz_settings;

typedef struct {
    uint64_t inputs; /* That were tried. */
    uint64_t corpus; /* That the engine kept. */
    bool instrumented;
    double stability; /* AFL++'s, in percent. */
} ws_fuzz_facts;

/* The workload's scenarios join the starting corpus. The result is filled in even on failure, which
 * may come after findings. Zero-initialise it and the facts. */
ws_status ws_fuzz(const ws_campaign *campaign, const ws_fuzz_settings *settings,
                  ws_campaign_result *result, ws_fuzz_facts *facts);

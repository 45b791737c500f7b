/* Whether a saved finding is still there. Divergence alone never passes: one harmless line in an
 * executor can move every decision, so the scenario is searched again. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/trace.h"

typedef enum {
    WS_REPRODUCED,
    WS_STILL_FAILS,
    WS_DIFFERENT_FINDING,
    WS_NOT_REPRODUCED,
    WS_REPLAY_INCONCLUSIVE,
    WS_REPLAY_STATUSES
} ws_replay_status;

extern const char *const ws_replay_status_names[WS_REPLAY_STATUSES];

typedef struct {
    uint64_t schedules; /* 0 for as many as the default effort allows. */
    bool exact;         /* No search. */
} ws_replay_settings;

typedef struct {
    ws_replay_status status;
    ws_recording recording; /* Under the saved decisions. */
    ws_campaign_result search;
    ws_totals totals; /* Of both. */
} ws_replay_result;

/* The trace's target must be loaded. Zero-initialise the result. */
void ws_replay(const ws_trace *trace, const ws_replay_settings *settings, ws_replay_result *result);

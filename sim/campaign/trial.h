/* One executor's part in a comparison: every run of the suite, measured on worker processes. */
#pragma once

#include "campaign/metrics.h"
#include "campaign/suite.h"
#include "campaign/target.h"

typedef struct {
    uint64_t polls, wasted_polls;
    uint64_t found[WS_KINDS];    /* In how many runs. */
    uint64_t shortest[WS_KINDS]; /* The number of the shortest of those. */
    char reason[256];            /* Why one of the runs was skipped. */
    ws_delays delays;
} ws_trial_totals;

/* Its memory is shared, since the process that loads the target is never the one that compares. */
typedef struct {
    const char *label; /* As it was typed. */
    ws_target target;
    ws_sample *samples; /* For each run of the suite. */
    ws_waiting *actors; /* For each actor of the suite. */
    ws_trial_totals *totals;
} ws_trial;

void ws_trial_open(ws_trial *trial, const ws_suite *suite);

/* The target must be loaded. `jobs` may be 0 for every core. */
void ws_trial_run(const ws_trial *trial, const ws_suite *suite, uint64_t jobs);

/* Shrinks an example of each kind that was found. */
void ws_trial_find_bugs(const ws_trial *trial, const ws_suite *suite, ws_bug_list *bugs);

/* The figures of a comparison: means over the same runs, and paired differences from the first. */
#pragma once

#include "campaign/trial.h"

typedef struct {
    uint64_t runs; /* That had something to measure. With none, the rest means nothing. */
    double mean;
    double difference; /* From the first trial's mean. */
    double margin;     /* Half the 95% interval of that, or NaN if the runs are too few for one. */
} ws_figure;

typedef struct {
    uint64_t fates[WS_FATES];
    uint64_t let_down;  /* Runs that it did not finish, though the first trial did. */
    uint64_t reordered; /* Runs in which its order of polls was not the first trial's. */
    ws_figure figures[WS_METRICS];
} ws_standing;

/* For each trial in turn, its standing in each group and then in the whole suite. The caller frees
 * them. */
ws_standing *ws_contrast(const ws_trial *trials, size_t count, const ws_suite *suite);

/* What one run cost, read from its events. docs/comparing.md defines each figure. */
#pragma once

#include "campaign/histogram.h"
#include "campaign/run.h"

typedef enum {
    WS_METRIC_FINDINGS,
    WS_METRIC_DELAY_MEDIAN,
    WS_METRIC_DELAY_P99,
    WS_METRIC_DELAY_WORST,
    WS_METRIC_DELAY_TIME_MEDIAN,
    WS_METRIC_DELAY_TIME_P99,
    WS_METRIC_DELAY_TIME_WORST,
    WS_METRIC_WASTED_POLLS,
    WS_METRIC_SPIN_TIME,
    WS_METRIC_FAIRNESS,
    WS_METRIC_CANCEL_TO_DROP,
    WS_METRIC_COMPLETION_TIME,
    WS_METRIC_PEAK_MEMORY,
    WS_METRICS
} ws_metric;

extern const char *const ws_metric_names[WS_METRICS];

static inline bool ws_more_is_better(ws_metric metric) {
    return metric == WS_METRIC_FAIRNESS;
}

typedef enum {
    WS_SKIPPED, /* Not run, cut short, uncontrolled, or without tasks that it could not take. */
    WS_FAILED,  /* A finding ended it. */
    WS_FINISHED,
    WS_FATES
} ws_fate;

typedef struct {
    float values[WS_METRICS]; /* NaN where the run had nothing to measure. */
    uint32_t fate;
    uint32_t polls;
    uint32_t order; /* A hash of whose turns it had, in order. */
} ws_sample;

/* From the task's state before the poll. The host stops tasks only where a hook is missing, so
 * those polls say nothing about a policy. */
static inline bool ws_poll_is_a_turn(uint8_t state) {
    return (state & (WS_TASK_OWED | WS_TASK_STOPPING)) == WS_TASK_OWED;
}

typedef struct {
    uint64_t wakes, delay_polls;
} ws_waiting;

/* Every delay of many runs. */
typedef struct {
    ws_histogram polls, time_ns;
} ws_delays;

/* As ws_run. It adds to `delays`, and to an item of `actors` for each actor unless that is NULL. */
ws_outcome ws_measure(const ws_scenario *scenario, const ws_choice_source *choices,
                      ws_sample *sample, ws_delays *delays, ws_waiting *actors);

ws_sample ws_sample_of_nothing(ws_fate fate);

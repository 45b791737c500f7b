/* One file for each family of findings. Each observer is inlined where an event is emitted, and the
 * event's kind is a constant there. */
#pragma once

#include "oracles/verdict.h"
#include "scenario/scene.h"

/* Polls and drops that the task's state forbids. */
void ws_lifecycle_observe(ws_event_kind kind, uint8_t detail, uint32_t task);
void ws_lifecycle_count_chances(void);

/* lost-wakeup and busy-spin. */
void ws_wakeups_observe(ws_event_kind kind, uint8_t detail, uint32_t task);

/* missing-drop and early-drop. */
void ws_drops_observe(ws_event_kind kind, uint8_t detail, uint32_t task);

/* starvation. */
void ws_fairness_begin(void);
void ws_fairness_observe(ws_event_kind kind, uint8_t detail, uint32_t number, ws_task *task);
void ws_fairness_judge_unpaid(void);
void ws_fairness_count_chances(void);
uint32_t ws_fair_polls(void); /* The polls so far, less those under an unfair thread schedule. */

/* timer-missed and timer-early. */
void ws_timing_begin(void);
void ws_timing_judge_wait(void); /* Of a callback loop's next timer, which may have starved. */
void ws_timing_observe(ws_event_kind kind, uint8_t detail, uint32_t task, uint64_t value);

/* The findings that blame a task. */
void ws_conduct_observe(ws_event_kind kind, uint8_t detail, uint32_t task, uint64_t value);

static inline ws_when ws_when_idle(uint8_t cause) {
    if (cause == WS_IDLE_RETURNED) return WS_WHEN_RETURNED;
    return cause == WS_IDLE_PARKED ? WS_WHEN_PARKED : WS_WHEN_SPINNING;
}

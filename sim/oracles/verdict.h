/* What the oracles make of a run. */
#pragma once

#include "core/event.h"
#include "core/kind.h"

/* Which of a kind's rules was broken. */
typedef enum {
    WS_WHEN_ANY,
    WS_WHEN_RETURNED, /* `run` returned. */
    WS_WHEN_PARKED,
    WS_WHEN_SPINNING,
    WS_WHEN_BLOCK_ON_RETURNED,
    WS_WHEN_DESTROYED,
    WS_WHEN_BUSY, /* Polls went on beyond the eventual bound. */
    WS_WHEN_ROUND_ROBIN,
    WS_WHEN_TIMER_DUE, /* As busy, and what waited was a callback loop's timer. */
    WS_WHEN_LOCKED
} ws_when;

typedef struct {
    ws_when when;
    uint32_t task;   /* The one wronged, or at fault. Or WS_NONE. */
    uint64_t amount; /* Polls or nanoseconds, as the kind has it. */
    uint64_t limit;  /* What the amount should have kept to. */
    uint64_t events; /* How many the run had had. */
} ws_finding;

typedef struct {
    uint32_t kinds; /* A bit for each found. Only the first of a kind is kept. */
    bool ended;
    ws_finding findings[WS_KINDS];
} ws_run_verdict;

extern ws_run_verdict ws_verdict;

/* How often each oracle could have fired, over all runs since this was zeroed. */
extern uint64_t ws_chances[WS_KINDS];

static inline bool ws_finding_blames_task(ws_kind kind, const ws_finding *finding) {
    return (WS_KIND_BIT(kind) & WS_KINDS_BLAMING_TASKS) || finding->when == WS_WHEN_LOCKED;
}

/* Notes a finding. */
void ws_record_finding(ws_kind kind, ws_finding finding);

/* Notes it, and ends the run unless it is of a kind that a run survives. */
void ws_find(ws_kind kind, ws_when when, uint32_t task, uint64_t amount, uint64_t limit);

/* Around each run. `cut_short` judges what is still waiting. */
void ws_oracles_begin(void);
void ws_oracles_end(bool cut_short);

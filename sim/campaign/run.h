/* One run of the loaded target: the only driver of the world. */
#pragma once

#include "core/choice.h"
#include "oracles/verdict.h"
#include "scenario/model.h"

typedef enum {
    WS_RUN_JUDGED,
    WS_RUN_CUT_SHORT,   /* It met a limit. ws_world_fault says which. */
    WS_RUN_UNCONTROLLED /* It reached a call that we do not model. The same goes. */
} ws_run_end;

typedef struct {
    uint32_t kinds; /* A bit for each kind found. ws_verdict has the rest, until the next run. */
    ws_run_end end;
    uint64_t hash;
    uint64_t polls;
} ws_outcome;

/* A hang is called by the real clock, so it is no evidence of nondeterminism. */
static inline bool ws_outcomes_agree(ws_outcome a, ws_outcome b) {
    return (a.hash == b.hash && a.kinds == b.kinds) || ((a.kinds | b.kinds) & WS_KIND_BIT(WS_HANG));
}

/* A program's scenario is empty. */
ws_outcome ws_run(const ws_scenario *scenario, const ws_choice_source *choices);

/* The kinds that the world describes, in ws_world_fault. */
#define WS_KINDS_OF_FAULT                                                                          \
    (WS_KIND_BIT(WS_CRASH) | WS_KIND_BIT(WS_HANG) | WS_KIND_BIT(WS_DEADLOCK) |                     \
     WS_KIND_BIT(WS_USE_AFTER_FREE) | WS_KIND_BIT(WS_DATA_RACE) | WS_KIND_BIT(WS_LEAK))

/* A scenario with the schedule that it is run under. Zero-initialise it. */
typedef struct {
    ws_scenario scenario;
    ws_schedule schedule;
} ws_case;

static inline ws_choice_source ws_case_choices(const ws_case *run) {
    return (ws_choice_source){.schedule = &run->schedule};
}

void ws_case_copy(ws_case *to, const ws_case *from);
void ws_case_free(ws_case *run);

/* A ws_choice_listener that appends to a ws_schedule what is not dull. Sort it afterwards. */
void ws_schedule_collect(void *schedule, ws_decision decision, uint32_t options);

/* How a seed picks the next thread. A replay needs none of this: it has the decisions. */
#pragma once

#include "core/choice.h"
#include "core/status.h"
#include "world/scheduler.h"

typedef struct {
    const char *name;
    uint32_t share; /* Of the portfolio's runs. */
    ws_strategy *pick;
    /* These are optional. */
    void (*begin)(ws_random *random); /* As the second thread starts. */
    void (*admit)(ws_random *random, const ws_thread *thread);
    void (*demote)(const ws_thread *thread); /* It yields, or has used up its slice. */
} ws_thread_strategy;

extern const ws_thread_strategy ws_uniform, ws_rare, ws_pct, ws_pos, ws_surw, ws_lockstep;
extern const ws_thread_strategy *ws_current_strategy;

/* Uses one strategy for every seed. "portfolio" lets the seed choose again. */
ws_status ws_strategy_select(const char *name);

void ws_strategy_begin(void);
void ws_strategy_admit(const ws_thread *thread);
void ws_strategy_demote(const ws_thread *thread);

static WS_INLINE uint32_t ws_strategy_choose(uint32_t options) {
    return ws_choose(WS_CHOICE_THREAD, options, ws_current_strategy->pick);
}

/* The option whose thread has the highest of these priorities, which go by number. */
static WS_INLINE uint32_t ws_strategy_highest(const uint32_t *priorities, uint32_t options) {
    uint64_t best = 0;
    for (uint32_t option = 0; option < options; option++) {
        uint64_t rank = (uint64_t)priorities[ws_scheduler_option(option)->number] << 32 | option;
        best = WS_MAX(best, rank);
    }
    return (uint32_t)best;
}

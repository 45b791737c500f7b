/* How a seed picks the next thread. A replay needs none of this: it has the decisions. */
#pragma once

#include "core/choice.h"
#include "core/status.h"
#include "world/scheduler.h"

typedef struct {
    const char *name;
    uint32_t (*pick)(uint32_t options);
    /* These are optional. */
    void (*begin)(void); /* As the second thread starts. */
    void (*admit)(const ws_thread *thread);
    void (*demote)(const ws_thread *thread); /* It yields, or has used up its slice. */
} ws_thread_strategy;

extern const ws_thread_strategy ws_uniform, ws_rare, ws_pct, ws_pos, ws_surw, ws_lockstep;
extern const ws_thread_strategy *ws_current_strategy;

/* Uses one strategy for every seed. "portfolio" lets the seed choose again. */
ws_status ws_strategy_select(const char *name);

void ws_strategy_begin(void);
void ws_strategy_admit(const ws_thread *thread);
void ws_strategy_demote(const ws_thread *thread);

static inline uint32_t ws_strategy_propose(ws_random *random, uint32_t options) {
    (void)random;
    return ws_current_strategy->pick(options);
}

static WS_INLINE uint32_t ws_strategy_choose(uint32_t options) {
    return ws_choose(WS_CHOICE_THREAD, options, ws_strategy_propose);
}

/* A draw for every step, where ws_random_below would cost as much as the step itself. These are the
 * high bits of Knuth's MMIX generator, which the seed starts in each run. */
extern uint64_t ws_dice;

static WS_INLINE uint32_t ws_roll(void) {
    ws_dice = ws_dice * 6364136223846793005 + 1;
    return (uint32_t)(ws_dice >> 32);
}

static WS_INLINE uint32_t ws_roll_below(uint32_t bound) {
    return (uint32_t)((uint64_t)ws_roll() * bound >> 32);
}

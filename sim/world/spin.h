/* Time slices, and naps for threads that only spin. */
#pragma once

#include "core/event.h"
#include "world/scheduler.h"

enum {
    WS_SLICE = 2048, /* In steps that see something new. */
    WS_REPEAT_COST = 64,
    WS_YIELD_COST = 256,
    WS_CYCLE_MAX = 16
};

/* The events so far that show progress. */
static inline uint64_t ws_spin_progress(void) {
    return ws_events_count() - ws_scheduler.own_events;
}

/* Charges a step to the thread's slice, and returns whether that is used up. A step that is just
 * like a marked earlier one, with no progress between, shows a loop that gets nowhere. */
static WS_INLINE bool ws_spin_charge(ws_thread *self, const void *object, uint64_t state) {
    uint64_t progress = (uintptr_t)ws_events.next / sizeof(uint64_t) - ws_scheduler.own_events +
                        ws_scheduler.writes;
    uint64_t likeness = (uintptr_t)object + state * 0x9e3779b97f4a7c15 + (progress << 47);
    self->since_mark++;
    if (WS_UNLIKELY(likeness == self->mark)) {
        self->slice -= (int32_t)self->since_mark * WS_REPEAT_COST;
        self->since_mark = 0;
    } else if (WS_UNLIKELY(self->since_mark > WS_CYCLE_MAX)) {
        self->mark = likeness;
        self->since_mark = 0;
    }
    return --self->slice < 0;
}

/* Lets another thread run, or time pass, or ends a run that has gone on too long. */
void ws_spin_end_slice(void);

/* For what is no scheduling step, but may be all that a loop does, such as reading the clock. */
static WS_INLINE void ws_spin_count(const void *object, uint64_t state) {
    if (WS_UNLIKELY(ws_spin_charge(ws_self, object, state))) ws_spin_end_slice();
}

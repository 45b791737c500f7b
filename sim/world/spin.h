/* Time slices, and naps for threads that only spin. */
#pragma once

#include "world/scheduler.h"

void ws_spin_begin(ws_thread *thread);

/* Charges the steps since the last look to the thread's slice. If that is used up, it lets another
 * thread run, or time pass, or ends a run that has gone on too long, and returns true. */
bool ws_spin_look(const void *object, uint64_t state);

/* For each step, and for what is no scheduling step but may be all that a loop does, such as
 * reading the clock. */
static WS_INLINE bool ws_spin_count(const void *object, uint64_t state) {
    return WS_UNLIKELY(--ws_self->unwatched < 0) && ws_spin_look(object, state);
}

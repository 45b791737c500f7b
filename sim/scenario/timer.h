/* Timers: the host's, which the simulator's clock fires, and the executor's own. */
#pragma once

#include "scenario/scene.h"

typedef struct {
    ws_signal signal;
    ws_cursor cursor; /* The statement that set it, acting as the clock. */
    ws_task *task;    /* NULL for an outside actor's. */
    uint64_t deadline_ns, earliest_ns;
    bool own;
} ws_timer;

void ws_timers_reset(void);

/* `own` asks for the executor's timers, if it has them. The timer counts while it is the task's
 * `awaited`. Start it once the task waits for its signal, since it may fire at once. */
ws_timer *ws_timer_create(ws_task *task, const ws_cursor *at, uint64_t delay_ns, bool own);
void ws_timer_start(ws_timer *timer);

/* The earliest unfired one that something waits for, or NULL. */
const ws_timer *ws_timer_next(bool own);
uint64_t ws_timer_next_deadline(bool own); /* Or WS_NEVER. */

/* No later than that, and cheaper: it does not ask whether anything still waits. */
uint64_t ws_timers_quiet_until(bool own);

bool ws_host_timer_is_due(void);
void ws_timers_fire_due(void); /* The host's. */

/* The timer behind a waker that wake_after was given. */
static inline const ws_timer *ws_timer_of(const ws_waker *waker) {
    return waker->data;
}

/* The host's own threads, for executors whose WS_REMOTE_* flags allow them: one for each outside
 * actor that makes only such calls, and a courier for the wakes of the clock. */
#pragma once

#include "scenario/outside.h"

typedef enum {
    WS_ERRAND_TIMERS = 1 << 0,
    WS_ERRAND_WAKE_ROOT = 1 << 1, /* So that a step can land in its poll. */
    WS_ERRAND_STOP_ROOT = 1 << 2,
    WS_ERRAND_LAST_WAKES = 1 << 3 /* They race with destroy. */
} ws_errand;

/* Chooses whether this run has such threads, and starts them. */
void ws_remote_begin(void);

bool ws_on_remote_thread(void);
bool ws_has_courier(void);
bool ws_remote_is_busy(void);

/* These two may come from the host. The thread then goes ahead when the schedule lets it. */
void ws_remote_release(ws_outsider *outsider);
void ws_courier_send(ws_errand errand);

/* Each waits for what is in flight. */
void ws_remote_end_actors(void);
void ws_remote_end_courier(void);

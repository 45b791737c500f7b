/* Timers by deadline, and then in the order in which they were set. Most are set in that order
 * already, and those go in a plain line. The others go in a heap. */
#pragma once

#include "core/base.h"

typedef struct {
    uint64_t deadline_ns;
    void *timer; /* Never reused in a run, so its address says when it was set. */
} ws_queued_timer;

typedef struct {
    ws_queued_timer first; /* With no timer, and WS_NEVER, if there is none. */
    WS_LIST(ws_queued_timer) line, heap;
    size_t line_start;
} ws_timer_queue;

void ws_timer_queue_reset(ws_timer_queue *queue);
void ws_timer_queue_push(ws_timer_queue *queue, ws_queued_timer entry);
void *ws_timer_queue_pop(ws_timer_queue *queue);

/* A task on a callback loop: its waker, and the source, posts and timer that lead to its polls.
 *
 * Threads switch only inside the loop's hooks, so none of this needs a lock. It orders memory only
 * where any program would have to: after making a source, and before freeing anything. */
#pragma once

#include "scenario/scene.h"

typedef struct {
    void *self;
    uint64_t callbacks;
    uint32_t calls;   /* Into the loop, in flight. */
    uint32_t objects; /* Sources and timers that are not yet freed. */
    bool stoppable;   /* It is inside run_until_stopped. */
    bool closed;      /* Nothing more is posted or signalled. */
    ws_handover calls_ended;
} ws_loop_state;

extern ws_loop ws_loop_table;
extern ws_loop_state ws_loop_run;

void ws_jobs_reset(void);

/* These are a ws_executor's hooks. */
void *ws_job_spawn(void *self, ws_task *task);
void ws_job_cancel(void *self, void *handle);
void ws_job_wake_after(void *self, uint64_t delay_ns, ws_waker waker);

/* Drops every task that is not in a poll, and returns once the loop may be destroyed. */
void ws_jobs_close(void);

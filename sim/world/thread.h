/* Simulated threads. Only one runs at a time, and it is switched only at a scheduling step. */
#pragma once

#include "core/base.h"

typedef struct {
    uint32_t current;  /* Threads are numbered from 0 in the order that they start. */
    uint32_t started;  /* In this run, the first included. */
    uint32_t runnable; /* The current one included. */
    /* Goes up each time that every runnable thread has had a step. Starvation is counted in these,
     * since an unfair schedule is not the executor's fault. */
    uint64_t fair_rounds;
} ws_thread_summary;

extern ws_thread_summary ws_threads;

/* All that the caller has done happens before the new thread starts. Returns its number. */
uint32_t ws_thread_start(void (*entry)(void *), void *argument);

/* Waits until the thread has ended and its thread-locals are destroyed, which then happens before
 * the return. */
void ws_thread_join(uint32_t thread);
void ws_thread_let_settle(uint32_t thread); /* Gives way until it waits, or for a while. */

/* A scheduling step: another thread may run before this returns. */
void ws_thread_step(void);

/* Blocks until ws_thread_wake_all(key), or until the deadline, which may be WS_NEVER. Returns false
 * at the deadline. `what` describes the wait in a deadlock, unless it is NULL. Neither call orders
 * memory. */
bool ws_thread_wait(const void *key, uint64_t deadline_ns, const char *what);
void ws_thread_wake_all(const void *key); /* Also from the host. It never switches threads. */

/* Orders memory for the race check, as handing a value to another thread would: all before a
 * release happens before all after a later acquire. Zero it in each run. */
typedef uint32_t ws_handover;

void ws_handover_release(ws_handover *handover);
void ws_handover_acquire(const ws_handover *handover);

/* Time normally passes only when no thread can run. For the rest of this run, timeouts may also
 * expire while others could, as on a busy machine, until that has skipped so much time in all. */
void ws_thread_allow_lag(uint64_t total_ns);

/* Whether some threads wait for each other in a circle, with no deadline. */
bool ws_thread_cycle_exists(void);

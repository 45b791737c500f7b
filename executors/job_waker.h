/* A waker for each task: a counted reference to its job. The including file says what a wake does.
 */
#pragma once

#include "local.h"

/* The policy. The job may be queued already, be in its own poll, or have ended. */
static inline void schedule(job *it);

static inline ws_waker job_waker(job *it);

static ws_waker waker_clone(void *data) {
    return job_waker(job_retain(data));
}

static void waker_wake(void *data) {
    schedule(data);
    job_release(data);
}

static void waker_wake_by_ref(void *data) {
    schedule(data);
}

static void waker_drop(void *data) {
    job_release(data);
}

/* Borrowed: it takes no reference of its own. */
static inline ws_waker job_waker(job *it) {
    static const ws_waker_vtable vtable = {waker_clone, waker_wake, waker_wake_by_ref, waker_drop};
    return (ws_waker){it, &vtable};
}

/* Polls a job that has just left the queue, and gives up the queue's reference. */
static inline bool take_turn(job *it) {
    if (!it) return false;
    job_poll(it, job_waker(it));
    job_release(it);
    return true;
}

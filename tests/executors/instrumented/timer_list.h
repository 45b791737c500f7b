/* The timers of the deep executors: one sorted list. */
#pragma once

#include "../../../executors/local.h"

#include <time.h>

enum { SECOND = 1000000000 };

typedef struct timer {
    uint64_t deadline_ns;
    ws_waker waker;
    struct timer *later;
} timer;

static timer *timers; /* The earliest first. */

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void wake_after(void *self, uint64_t delay_ns, ws_waker waker) {
    (void)self;
    timer *added = allocate(sizeof *added);
    timer **link = &timers;
    uint64_t deadline_ns = now_ns() + delay_ns;
    while (*link && (*link)->deadline_ns <= deadline_ns) link = &(*link)->later;
    *added = (timer){deadline_ns, waker, *link};
    *link = added;
}

static ws_waker pop_timer(void) {
    timer first = *timers;
    free(timers);
    timers = first.later;
    return first.waker;
}

/* Returns whether any was due. */
static bool fire_timers(void) {
    bool fired = false;
    for (uint64_t now = now_ns(); timers && timers->deadline_ns <= now; fired = true) {
        ws_waker due = pop_timer();
        due.vtable->wake(due.data);
    }
    return fired;
}

static void drop_timers(void) {
    while (timers) {
        ws_waker unfired = pop_timer();
        unfired.vtable->drop(unfired.data);
    }
}

static void park(void) {
    if (!timers) {
        pause();
        return;
    }
    uint64_t until_ns = timers->deadline_ns;
    struct timespec until = {(time_t)(until_ns / SECOND), (long)(until_ns % SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* Which threads can run, and which does. */
#include "world/scheduler.h"

#include "core/event.h"
#include "world/clock.h"
#include "world/locals.h"
#include "world/spin.h"
#include "world/strategy.h"

#include <errno.h>

ws_scheduler_state ws_scheduler;
ws_thread_summary ws_threads;
ws_thread *ws_self = ws_thread_table;
static int *real_errno;

void ws_scheduler_reset(ws_thread *first) {
    if (WS_UNLIKELY(!real_errno)) real_errno = &errno;
    ws_threads = (ws_thread_summary){.started = 1, .runnable = 1};
    ws_scheduler.steps = ws_scheduler.own_events = ws_scheduler.writes = 0;
    ws_scheduler.updates = ws_scheduler.lag_left_ns = 0;
    ws_scheduler.deadline_ns = ws_scheduler.nap_until_ns = WS_NEVER;
    ws_scheduler.position = ws_scheduler.blocked_count = 0;
    ws_scheduler.unserved = 1;
    ws_scheduler.steps_at_accesses = ws_scheduler.coarse = ws_scheduler.finished = false;
    ws_scheduler.runnable[0] = ws_self = first;
    ws_locals_switch(first->locals);
}

WS_INLINE void ws_scheduler_admit(ws_thread *thread) {
    uint32_t at = ws_threads.runnable++;
    ws_scheduler.epoch++;
    for (; at && ws_scheduler.runnable[at - 1] > thread; at--)
        ws_scheduler.runnable[at] = ws_scheduler.runnable[at - 1];
    ws_scheduler.runnable[at] = thread;
    ws_scheduler.position += thread < ws_self;
    thread->round = ws_threads.fair_rounds - 1;
    ws_scheduler.unserved++;
}

/* A thread is counted as it hands over, which keeps this off the path of a step. */
static WS_INLINE void count_turn(ws_thread *self) {
    ws_scheduler.unserved -= self->round != ws_threads.fair_rounds;
    self->round = ws_threads.fair_rounds;
    bool over = !ws_scheduler.unserved;
    ws_threads.fair_rounds += over;
    ws_scheduler.unserved |= ws_threads.runnable & -(uint32_t)over;
}

static void unblock(uint32_t index) {
    ws_thread *thread = ws_scheduler.blocked[index];
    ws_scheduler.blocked_count--;
    for (uint32_t i = index; i < ws_scheduler.blocked_count; i++) {
        ws_scheduler.blocked[i] = ws_scheduler.blocked[i + 1];
        __asm__("" : "+r"(i)); /* Too few to repay a call to memmove. */
    }
    thread->blocked = false;
    ws_scheduler_admit(thread);
}

WS_NOINLINE static void wake_overdue(void) {
    ws_scheduler.deadline_ns = WS_NEVER;
    for (uint32_t i = 0; i < ws_scheduler.blocked_count;) {
        ws_thread *thread = ws_scheduler.blocked[i];
        if (thread->deadline_ns <= ws_now_ns && thread->deadline_ns != WS_NEVER) {
            thread->timed_out = true;
            unblock(i);
        } else {
            ws_scheduler.deadline_ns = WS_MIN(ws_scheduler.deadline_ns, thread->deadline_ns);
            i++;
        }
    }
}

static WS_INLINE void check_deadlines(void) {
    if (WS_UNLIKELY(ws_now_ns >= ws_scheduler.deadline_ns)) wake_overdue();
}

uint64_t ws_clock_next_deadline(void) {
    uint64_t earliest = ws_scheduler.nap_until_ns;
    for (uint32_t i = 0; i < ws_scheduler.blocked_count; i++)
        earliest = WS_MIN(earliest, ws_scheduler.blocked[i]->deadline_ns);
    return earliest;
}

/* Makes the option's thread the current one, and returns its fiber. */
static WS_INLINE ws_fiber *take_option(uint32_t option, bool preempts) {
    uint32_t at = ws_scheduler.position + option;
    at = WS_MIN(at, at - ws_threads.runnable);
    ws_scheduler.position = at;
    ws_thread *next = ws_scheduler.runnable[at];
    if (preempts || next != ws_self) {
        ws_self = next;
        ws_threads.current = next->number;
        ws_locals_switch(next->locals);
        ws_scheduler.own_events++;
        ws_emit_host(WS_EVENT_THREAD_SWITCH, preempts, next->number);
    }
    *real_errno = next->saved_errno;
    return next->fiber;
}

WS_INLINE void ws_step(const void *object, uint64_t state, uintptr_t caller) {
    ws_step_is_pending(object, caller);
    if (ws_spin_count(object, state)) return;
    ws_scheduler.steps++;
    check_deadlines();
    if (ws_threads.runnable < 2) {
        ws_threads.fair_rounds++;
        ws_scheduler.unserved = 1;
        return;
    }
    uint32_t option = ws_strategy_choose(ws_threads.runnable);
    if (!option) return;
    count_turn(ws_self);
    ws_self->saved_errno = *real_errno;
    ws_fiber_switch(take_option(option, true));
}

void ws_thread_step(void) {
    ws_step(NULL, ws_scheduler.steps, 0);
}

void ws_thread_give_way(void) {
    check_deadlines();
    ws_scheduler.steps++;
    count_turn(ws_self);
    if (ws_threads.runnable < 2) return;
    ws_strategy_demote(ws_self);
    ws_self->saved_errno = *real_errno;
    if (++ws_scheduler.position == ws_threads.runnable) ws_scheduler.position = 0;
    ws_fiber_switch(take_option(ws_strategy_choose(ws_threads.runnable - 1), false));
}

static WS_INLINE uint32_t choose_successor(void) {
    ws_scheduler.must_switch = true;
    uint32_t option = ws_strategy_choose(ws_threads.runnable);
    ws_scheduler.must_switch = false;
    return option;
}

ws_fiber *ws_scheduler_retire(void) {
    ws_self->saved_errno = *real_errno;
    ws_scheduler.steps++;
    ws_threads.runnable--;
    ws_scheduler.epoch++;
    for (uint32_t i = ws_scheduler.position; i < ws_threads.runnable; i++) {
        ws_scheduler.runnable[i] = ws_scheduler.runnable[i + 1];
        __asm__("" : "+r"(i));
    }
    count_turn(ws_self);
    check_deadlines();
    if (!ws_threads.runnable) return &ws_host_fiber;
    return take_option(choose_successor(), false);
}

void ws_scheduler_nap(uint64_t duration_ns) {
    uint64_t progress = ws_scheduler_progress();
    ws_scheduler.nap_until_ns = ws_now_ns + duration_ns;
    ws_self->saved_errno = *real_errno;
    ws_fiber_switch(&ws_host_fiber);
    /* That time has passed is no progress, or the naps would never grow. */
    ws_scheduler.own_events += ws_scheduler_progress() - progress;
}

void ws_scheduler_resume(void) {
    bool napped = ws_scheduler.nap_until_ns != WS_NEVER;
    ws_scheduler.nap_until_ns = WS_NEVER;
    check_deadlines();
    if (!ws_threads.runnable) return;
    ws_fiber_switch(take_option(napped ? 0 : choose_successor(), false));
}

void ws_thread_allow_lag(uint64_t total_ns) {
    ws_scheduler.lag_left_ns = total_ns;
}

static bool others_lag(uint64_t deadline_ns) {
    if (deadline_ns - ws_now_ns > ws_scheduler.lag_left_ns || ws_threads.runnable < 2 ||
        !ws_choose(WS_CHOICE_LAG, 2, ws_random_below))
        return false;
    ws_scheduler.lag_left_ns -= deadline_ns - ws_now_ns;
    ws_now_ns = deadline_ns;
    ws_thread_step();
    return true;
}

/* Returns the fiber to switch to, or NULL if the deadline has passed. */
WS_NOINLINE static ws_fiber *block(const void *key, uint64_t deadline_ns, const char *what,
                                   const uint32_t *holder) {
    if (deadline_ns <= ws_now_ns) {
        ws_thread_yield();
        return NULL;
    }
    if (others_lag(deadline_ns)) return NULL;
    ws_thread *self = ws_self;
    self->key = key;
    self->what = what;
    self->holder = holder;
    self->deadline_ns = deadline_ns;
    self->blocked = true;
    self->timed_out = false;
    ws_scheduler.blocked[ws_scheduler.blocked_count++] = self;
    ws_scheduler.deadline_ns = WS_MIN(ws_scheduler.deadline_ns, deadline_ns);
    return ws_scheduler_retire();
}

/* Inlined, since after a switch each frame that is left costs a mispredicted return. */
WS_INLINE bool ws_thread_wait_for_holder(const void *key, uint64_t deadline_ns, const char *what,
                                         const uint32_t *holder) {
    ws_fiber *next = block(key, deadline_ns, what, holder);
    if (!next) return false;
    ws_fiber_switch(next);
    return !ws_self->timed_out;
}

WS_INLINE bool ws_thread_wait(const void *key, uint64_t deadline_ns, const char *what) {
    return ws_thread_wait_for_holder(key, deadline_ns, what, NULL);
}

void ws_thread_wake_all(const void *key) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ws_scheduler.blocked_count; i++) {
        ws_thread *thread = ws_scheduler.blocked[i];
        if (thread->key == key) {
            thread->blocked = false;
            ws_scheduler_admit(thread);
        } else {
            ws_scheduler.blocked[kept++] = thread;
        }
    }
    ws_scheduler.blocked_count = kept;
}

uint32_t ws_thread_wake_some(const void *key, uint32_t most) {
    uint32_t waiting = 0;
    uint32_t first = 0;
    for (uint32_t i = ws_scheduler.blocked_count; i-- > 0;) {
        bool waits = ws_scheduler.blocked[i]->key == key;
        waiting += waits;
        first = waits ? i : first;
    }
    if (waiting <= most) {
        if (waiting == 1) unblock(first);
        if (waiting > 1) ws_thread_wake_all(key);
        return waiting;
    }
    for (uint32_t woken = 0; woken < most; woken++) {
        uint32_t skip = ws_choose(WS_CHOICE_WAITER, waiting - woken, ws_random_below);
        uint32_t at = first;
        while (ws_scheduler.blocked[at]->key != key || skip--) at++;
        unblock(at);
    }
    return most;
}

#include "scenario/timer.h"

#include "core/choice.h"
#include "scenario/outside.h"
#include "scenario/spawn.h"
#include "scenario/timer_queue.h"
#include "scenario/waker.h"
#include "world/clock.h"

static ws_pool pool = {.place = WS_POOL_TIMERS, .what = "timers", .size = sizeof(ws_timer)};
static ws_timer_queue queues[2]; /* The host's, and the executor's. */
static bool firing;

void ws_timers_reset(void) {
    ws_pool_reset(&pool);
    ws_timer_queue_reset(&queues[false]);
    ws_timer_queue_reset(&queues[true]);
    firing = false;
}

static void enqueue(ws_timer *timer) {
    ws_timer_queue_push(&queues[timer->own], (ws_queued_timer){timer->deadline_ns, timer});
}

static WS_INLINE bool is_awaited(const ws_timer *timer) {
    const ws_task *task = timer->task;
    if (timer->signal.fired) return false;
    if (!task) return true;
    uint8_t over = WS_TASK_READY | WS_TASK_CANCELLED | WS_TASK_DROPPED | WS_TASK_STOPPING;
    return task->awaited == timer && !(task->state & (over | (timer->own ? WS_TASK_CLOSED : 0)));
}

static WS_NOINLINE const ws_timer *first_awaited(ws_timer_queue *queue) {
    while (queue->first.timer && !is_awaited(queue->first.timer)) ws_timer_queue_pop(queue);
    return queue->first.timer;
}

WS_INLINE const ws_timer *ws_timer_next(bool own) {
    return queues[own].first.timer ? first_awaited(&queues[own]) : NULL;
}

WS_INLINE uint64_t ws_timer_next_deadline(bool own) {
    const ws_timer *timer = ws_timer_next(own);
    return timer ? timer->deadline_ns : WS_NEVER;
}

WS_INLINE uint64_t ws_timers_quiet_until(bool own) {
    return queues[own].first.deadline_ns;
}

WS_INLINE bool ws_host_timer_is_due(void) {
    return ws_timers_quiet_until(false) <= ws_now_ns && ws_timer_next_deadline(false) <= ws_now_ns;
}

static void fire(void *data) {
    ws_timer *timer = data;
    if (is_awaited(timer))
        ws_emit_at(&timer->cursor, WS_EVENT_TIMER_FIRE, timer->own,
                   timer->task ? timer->task->cursor.by : WS_NONE, timer->earliest_ns);
    ws_signal_fire(&timer->signal, &timer->cursor);
    if (!timer->task) ws_outside_hurry();
}

void ws_timers_fire_due(void) {
    if (firing) return;
    firing = true;
    while (ws_host_timer_is_due()) {
        ws_timer *timer = ws_timer_queue_pop(&queues[false]);
        if (ws_host_timer_is_due() && ws_choose(WS_CHOICE_TIMER, 2, ws_often_dull)) {
            ws_timer *overtaker = ws_timer_queue_pop(&queues[false]);
            enqueue(timer);
            timer = overtaker;
        }
        fire(timer);
    }
    firing = false;
}

/* The executor gets the host's waker, so that the host sees its timers fire. */
static const ws_waker_vtable timer_vtable;

static ws_waker clone_timer_waker(void *data) {
    return (ws_waker){data, &timer_vtable};
}

static void drop_timer_waker(void *data) {
    (void)data;
}

static const ws_waker_vtable timer_vtable = {clone_timer_waker, fire, fire, drop_timer_waker};

ws_timer *ws_timer_create(ws_task *task, const ws_cursor *at, uint64_t delay_ns, bool own) {
    ws_timer *timer = ws_pool_take(&pool);
    *timer = (ws_timer){.cursor = {.at = at->at, .by = WS_BY_CLOCK},
                        .task = task,
                        .deadline_ns = ws_now_ns + delay_ns,
                        .earliest_ns = ws_now_ns + delay_ns,
                        .own = own && ws_stage.executor.wake_after};
    if (timer->own && ws_executor_has(WS_CACHED_CLOCK)) {
        /* A cached clock is also rounded, commonly to a millisecond. */
        uint64_t earliest_ns = ws_scene.turn_start_ns + delay_ns;
        timer->earliest_ns = earliest_ns - WS_MIN(earliest_ns, ws_stage.executor.timer_slack_ns);
    }
    ws_emit_at(at, WS_EVENT_TIMER_SET, timer->own, task ? task->cursor.by : WS_NONE,
               timer->deadline_ns);
    return timer;
}

void ws_timer_start(ws_timer *timer) {
    if (timer->own && ws_scene.phase != WS_PHASE_OPEN) return;
    if (timer->own) {
        uint64_t delay_ns = timer->cursor.at->amount;
        uint32_t threads = ws_threads.started;
        ws_scene.longest_delay_ns = WS_MAX(ws_scene.longest_delay_ns, delay_ns);
        ws_call_begin();
        ws_stage.executor.wake_after(ws_scene.self, delay_ns, clone_timer_waker(timer));
        /* A thread that sleeps for the delay is not to blame if the schedule holds it up first. */
        if (WS_UNLIKELY(ws_threads.started > threads)) ws_thread_let_settle(threads);
        ws_call_end();
        /* Other threads may have let time pass before the executor read the clock. */
        timer->deadline_ns = ws_now_ns + delay_ns;
    }
    enqueue(timer);
    uint64_t slack_ns = timer->own ? ws_stage.executor.timer_slack_ns : 0;
    ws_scene.attention_ns = WS_MIN(ws_scene.attention_ns, timer->deadline_ns + slack_ns);
}

#include "oracles/families.h"
#include "scenario/loop.h"
#include "scenario/timer.h"
#include "world/clock.h"

static struct {
    const ws_timer *timer;
    uint32_t since_poll;
    bool starved;
} overdue;

void ws_timing_begin(void) {
    overdue.timer = NULL;
    overdue.starved = false;
}

static void report_missed(const ws_timer *timer, ws_when when) {
    ws_find(WS_TIMER_MISSED, when, timer->task->cursor.by, ws_now_ns - timer->deadline_ns,
            ws_timer_slack_ns(when == WS_WHEN_PARKED));
}

/* The executor could have fired its timers at any moment between these two. */
static WS_NOINLINE void judge_chance(ws_when when, uint64_t from_ns, uint64_t until_ns) {
    const ws_timer *timer = ws_timer_next(true);
    uint64_t slack_ns = ws_timer_slack_ns(when == WS_WHEN_PARKED);
    if (timer && until_ns > WS_MAX(timer->deadline_ns, from_ns) + slack_ns)
        report_missed(timer, when);
}

static WS_NOINLINE void judge_under_load(void) {
    const ws_timer *timer = ws_timer_next(true);
    if (ws_stage.executor.fairness == WS_FAIR_NONE &&
        !(ws_verdict.kinds & WS_KIND_BIT(WS_BUSY_SPIN)))
        return; /* It has not promised to look up from its tasks. */
    if (overdue.timer != timer) {
        overdue.timer = timer;
        overdue.since_poll = ws_fair_polls();
        overdue.starved = false;
    } else if (ws_fair_polls() - overdue.since_poll > ws_scene_bound()) {
        /* To a callback loop, a timer that is due is one more callback that waits for its turn. So
         * it is judged when it comes, and one that never does is missed instead. */
        if (ws_stage_loop())
            overdue.starved = true;
        else
            report_missed(timer, WS_WHEN_BUSY);
    }
}

WS_NOINLINE void ws_timing_judge_wait(void) {
    const ws_timer *timer = overdue.timer;
    if (overdue.starved && timer == ws_timer_next(true))
        ws_find(WS_STARVATION, WS_WHEN_TIMER_DUE, timer->task->cursor.by,
                ws_now_ns - timer->deadline_ns, ws_scene_bound());
}

WS_INLINE void ws_timing_observe(ws_event_kind kind, uint8_t detail, uint32_t task,
                                 uint64_t value) {
    if (kind == WS_EVENT_TIMER_SET) {
        ws_chances[WS_TIMER_MISSED] += detail;
    } else if (kind == WS_EVENT_TIMER_FIRE && detail) {
        ws_chances[WS_TIMER_EARLY]++;
        if (overdue.starved && overdue.timer->task->cursor.by == task) ws_timing_judge_wait();
        if (ws_now_ns < value) ws_find(WS_TIMER_EARLY, WS_WHEN_ANY, task, value - ws_now_ns, 0);
    } else if (kind == WS_EVENT_TIMER_OVERDUE) {
        judge_under_load();
    } else if (kind == WS_EVENT_IDLE && detail == WS_IDLE_RETURNED) {
        if (ws_stage.executor.wake_after) judge_chance(WS_WHEN_RETURNED, 0, value);
    } else if (kind == WS_EVENT_CLOCK && value != WS_NEVER) {
        judge_chance(WS_WHEN_PARKED, value, ws_now_ns);
    }
}

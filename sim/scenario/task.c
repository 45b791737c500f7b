/* A task as the executor sees it: polled and dropped. This is the hottest code in a campaign. */
#include "scenario/action.h"
#include "scenario/await.h"
#include "scenario/hazard.h"
#include "scenario/idle.h"
#include "scenario/waker.h"
#include "world/arena.h"
#include "world/clock.h"

/* How a statement or a poll ends: these, or WS_PENDING_* bits. */
enum { PENDING = 0, READY = 1 << 8, GO_ON = 1 << 9 };

static WS_INLINE void check_is_task(const ws_task *task, const char *function) {
    if (WS_UNLIKELY((uintptr_t)task < (uintptr_t)ws_stage.tasks.base ||
                    (uintptr_t)task >= (uintptr_t)ws_stage.tasks.next))
        ws_fail("%s was given a pointer that is not a task", function);
}

/* `pending` is silent unless the task has made other arrangements in this poll. */
static unsigned pend_unwoken(const ws_task *task) {
    bool arranged = (task->state & (WS_TASK_OWED | WS_TASK_CANCELLED | WS_TASK_CLOSED)) ||
                    task->kept_in_poll == task->polls;
    return arranged ? PENDING : WS_PENDING_SILENT;
}

static unsigned finish_wait(ws_task *task, bool over) {
    if (!over) return PENDING;
    if (task->spawn_bits & WS_SPAWN_HELPER) return READY;
    task->progress = 0;
    task->awaited = task->joined = NULL;
    task->cursor.at++;
    return GO_ON;
}

static WS_NOINLINE unsigned run_rarer_statement(ws_task *task, const ws_waker *waker,
                                                uint64_t *worked_ns) {
    ws_cursor *cursor = &task->cursor;
    const ws_statement *statement = cursor->at;
    switch (statement->op) {
    case WS_OP_YIELD_UNTIL:
        if (ws_endless_is_over(cursor)) break;
        ws_wake_self(task, waker, WS_TO_ANYONE);
        return PENDING;
    case WS_OP_SELECT: return finish_wait(task, ws_await_select(task, waker));
    case WS_OP_JOIN: return finish_wait(task, ws_await_join(task, waker));
    case WS_OP_SLEEP:
    case WS_OP_BLOCKING: return finish_wait(task, ws_await_sleep(task, waker));
    case WS_OP_TIMEOUT: return finish_wait(task, ws_await_timeout(task, waker));
    case WS_OP_RESPAWN: return finish_wait(task, ws_await_respawn(task, waker));
    case WS_OP_PINGPONG: return finish_wait(task, ws_await_pingpong(task, waker));
    case WS_OP_NEVER: return WS_PENDING_FOR_GOOD;
    case WS_OP_PENDING:
        if (task->progress == statement->amount) return finish_wait(task, true);
        task->progress++;
        return pend_unwoken(task);
    case WS_OP_PENDING_UNTIL:
        if (!ws_stage.events.items[statement->name].fired) return pend_unwoken(task);
        break;
    case WS_OP_KEEP_WAKER:
        ws_emit_at(cursor, WS_EVENT_KEEP_WAKER, 0, cursor->by, 0);
        task->kept_in_poll = task->polls;
        ws_waker_keep(&task->kept, task, waker);
        break;
    case WS_OP_HOLD: ws_cell_push(&task->guards, cursor); break;
    case WS_OP_ON_DROP:
        ws_cell_push(&task->guards, cursor);
        cursor->at = &ws_stage.scenario->statements.items[statement->link];
        break;
    case WS_OP_COMPUTE:
    case WS_OP_BLOCK: ws_work(task, worked_ns); break;
    case WS_OP_LOCK: ws_lock(task); break;
    case WS_OP_UNLOCK: ws_unlock(task); break;
    default: ws_act(cursor); return GO_ON;
    }
    cursor->at++;
    return GO_ON;
}

/* Moves past yields that are over and the ends of repeats. Returns true at a yield to make. */
static WS_INLINE bool reach_yield(ws_task *task) {
    ws_cursor *cursor = &task->cursor;
    for (;;) {
        const ws_statement *statement = cursor->at;
        if (WS_LIKELY(statement->op == WS_OP_YIELD)) {
            if (WS_LIKELY(task->progress < statement->amount)) break;
            task->progress = 0;
            cursor->at++;
        } else if (statement->op == WS_OP_END) {
            ws_loop_again(cursor);
        } else {
            return statement->op == WS_OP_YIELD_UNTIL && ws_endless_goes_on(statement);
        }
    }
    task->progress++;
    return true;
}

static WS_INLINE unsigned run_statements(ws_task *task, const ws_waker *waker) {
    ws_cursor *cursor = &task->cursor;
    uint64_t worked_ns = 0;
    while (!reach_yield(task)) {
        const ws_statement *statement = cursor->at;
        if (ws_op_starts_actor(statement->op)) {
            /* The host's own root has no statements, and waits until it is stopped. */
            return task->spawn_bits & WS_SPAWN_HELPER ? PENDING : READY;
        }
        if (statement->op == WS_OP_WAIT) {
            if (ws_signal_wait(&ws_stage.events.items[statement->name], task, waker))
                return PENDING;
            cursor->at++;
        } else if (statement->op == WS_OP_FIRE) {
            ws_fire_event(cursor, false);
            cursor->at++;
        } else {
            unsigned outcome = run_rarer_statement(task, waker, &worked_ns);
            if (outcome != GO_ON) return outcome;
        }
    }
    ws_wake_self(task, waker, WS_TO_ANYONE);
    return PENDING;
}

static WS_INLINE void begin_poll(ws_task *task, uint8_t state, ws_audience audience) {
    ws_emit_own(task, WS_EVENT_POLL, state, audience);
    if (!(state & WS_TASK_OWED)) ws_scene.active++;
    task->polls++;
    ws_scene.polls++;
    ws_now_ns += WS_POLL_NS;
    if (audience == WS_TO_ANYONE) ws_scene_hold_up(WS_POLL_NS);
    task->state = (state & (uint8_t)~WS_TASK_OWED) | WS_TASK_POLLING;
}

static WS_INLINE void last_chance_in_poll(const ws_task *task) {
    if (WS_UNLIKELY(ws_now_ns >= ws_scene.attention_ns)) ws_attend();
    if (WS_UNLIKELY(ws_scene.feeding)) ws_feed(task);
}

static WS_NOINLINE ws_poll end_ready(ws_task *task) {
    ws_task_retire(task, WS_TASK_READY);
    if (task == ws_scene.root) ws_scene.feeding = false;
    if (WS_UNLIKELY(task->locks)) ws_unlock_all(task);
    if (WS_UNLIKELY(task->waits)) ws_waits_drop(ws_waits_withdraw(task));
    if (WS_UNLIKELY(task->control)) ws_waker_drop(&task->control);
    ws_signal_fire(&task->ended, &task->cursor);
    last_chance_in_poll(task);
    task->state &= (uint8_t)~WS_TASK_POLLING;
    ws_scene.active--;
    ws_emit_at(&task->cursor, WS_EVENT_READY, 0, task->cursor.by, 0);
    return WS_READY;
}

static WS_INLINE ws_poll leave_pending(ws_task *task, uint8_t state, uint8_t detail,
                                       ws_audience audience) {
    task->state = state & (uint8_t)~WS_TASK_POLLING;
    if (state & WS_TASK_OWED)
        detail |= WS_PENDING_OWED;
    else
        ws_scene.active--;
    ws_emit_own(task, WS_EVENT_PENDING, detail, audience);
    return WS_PENDING;
}

static WS_NOINLINE ws_poll end_pending(ws_task *task, unsigned outcome) {
    last_chance_in_poll(task);
    return leave_pending(task, task->state,
                         (uint8_t)(outcome | (task->locks ? WS_PENDING_LOCKED : 0)), WS_TO_ANYONE);
}

/* Any poll but a plain owed one: the task has wakers to renew, or nobody asked for it. */
static WS_NOINLINE ws_poll poll_with_care(ws_task *task, const ws_waker *waker, uintptr_t caller) {
    ws_scene_touch_task(task, caller);
    const uint8_t state = task->state;
    const ws_cursor before = task->cursor;
    const uint32_t progress = task->progress;
    begin_poll(task, state, WS_TO_ANYONE);
    ws_held *old_waits = ws_waits_withdraw(task);
    if (task->stoppable) ws_waker_keep(&task->control, task, waker);
    unsigned outcome = task->state & WS_TASK_STOPPING ? READY : run_statements(task, waker);
    ws_waits_drop(old_waits);
    if (outcome == READY) return end_ready(task);
    if (!((state | task->state) & WS_TASK_OWED) && task->cursor.at == before.at &&
        task->cursor.loop == before.loop && task->progress == progress)
        ws_count_wasted_poll(task);
    return end_pending(task, outcome);
}

static WS_NOINLINE ws_poll finish_plain_poll(ws_task *task, const ws_waker *waker) {
    unsigned outcome = run_statements(task, waker);
    return outcome == READY ? end_ready(task) : end_pending(task, outcome);
}

/* Most polls are a yield that nobody listens to. That case is spelled out with all its conditions
 * tested first, so that the compiler can reduce the shared steps to straight-line code. */
static WS_INLINE ws_poll poll_straight(ws_task *task, const ws_waker *waker, ws_audience audience) {
    begin_poll(task, WS_TASK_OWED, audience);
    if (!reach_yield(task)) return finish_plain_poll(task, waker);
    ws_wake_self(task, waker, audience);
    const uint8_t yielded = WS_TASK_POLLING | WS_TASK_OWED;
    if (WS_UNLIKELY(task->state != yielded || ws_now_ns >= ws_scene.attention_ns ||
                    !ws_events_go_only_to(audience, 1)))
        return end_pending(task, PENDING);
    return leave_pending(task, yielded, 0, audience);
}

static WS_INLINE bool can_poll_straight(ws_audience audience) {
    return WS_LIKELY(ws_events_go_only_to(audience, 2)) && WS_LIKELY(ws_threads.started == 1);
}

static WS_NOINLINE ws_poll poll_plainly(ws_task *task, const ws_waker *waker, uintptr_t caller) {
    if (can_poll_straight(WS_TO_METER)) return poll_straight(task, waker, WS_TO_METER);
    ws_scene_touch_task(task, caller);
    begin_poll(task, WS_TASK_OWED, WS_TO_ANYONE);
    return finish_plain_poll(task, waker);
}

ws_poll ws_task_poll(ws_task *task, const ws_waker *waker) {
    check_is_task(task, "ws_task_poll");
    if (WS_UNLIKELY(task->state != WS_TASK_OWED || (task->needs_care | (uintptr_t)task->waits)))
        return poll_with_care(task, waker, WS_CALLER);
    if (WS_UNLIKELY(!can_poll_straight(WS_TO_NOBODY))) return poll_plainly(task, waker, WS_CALLER);
    return poll_straight(task, waker, WS_TO_NOBODY);
}

static WS_NOINLINE void run_destructors(ws_task *task) {
    ws_scene.dropping++;
    ws_waits_drop(ws_waits_withdraw(task));
    ws_waker_drop(&task->control);
    while (task->guards) {
        ws_cell guard = ws_cell_pop(&task->guards);
        ws_cursor cursor = {.at = guard.statement, .by = task->cursor.by, .loop = guard.loop};
        ws_emit_at(&cursor, WS_EVENT_GUARD, guard.statement->op == WS_OP_ON_DROP, cursor.by, 0);
        if (guard.statement->op != WS_OP_ON_DROP) continue;
        const ws_statement *end = &ws_stage.scenario->statements.items[guard.statement->link];
        for (cursor.at++; cursor.at != end;) ws_act(&cursor);
    }
    ws_unlock_all(task);
    ws_signal_fire(&task->ended, &task->cursor);
    ws_scene.dropping--;
    ws_emit_at(&task->cursor, WS_EVENT_DROPPED, 0, task->cursor.by, 0);
}

void ws_task_drop(ws_task *task) {
    check_is_task(task, "ws_task_drop");
    ws_scene_touch_task(task, WS_CALLER);
    bool wakeable = task->waits || task->control || (task->kept && task->kept->poll == task->polls);
    ws_emit_at(&task->cursor, WS_EVENT_DROP, task->state | (wakeable ? WS_TASK_WAKEABLE : 0),
               task->cursor.by, 0);
    ws_task_retire(task, WS_TASK_DROPPED);
    if (wakeable || task->guards || task->locks || task->ended.waiters || task->ended.watcher)
        run_destructors(task);
    task->ended.fired = true;
    if (WS_UNLIKELY(ws_scene.feeding)) ws_feed(NULL);
}

const char *ws_task_name(const ws_task *task) {
    static WS_LIST(ws_name_scratch) scratch;
    check_is_task(task, "ws_task_name");
    if (task->actor == WS_NONE) return "host-root";
    WS_RESERVE(&scratch, ws_stage.scenario->actors.count);
    return ws_scenario_name(ws_stage.scenario, WS_NAME_ACTOR, task->actor,
                            &scratch.items[task->actor]);
}

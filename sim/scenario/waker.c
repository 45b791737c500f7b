#include "scenario/waker.h"

#include "core/choice.h"
#include "scenario/outside.h"

enum { BY_VALUE = 1, BY_REFERENCE };
enum { VOID_STATES = WS_TASK_READY | WS_TASK_CANCELLED | WS_TASK_DROPPED | WS_TASK_CLOSED };

static ws_pool pool = {.place = WS_POOL_WAKERS, .what = "wakers held", .size = sizeof(ws_held)};

void ws_wakers_reset(void) {
    ws_pool_reset(&pool);
}

static WS_INLINE ws_held *clone_waker(ws_task *task, const ws_waker *waker) {
    if (WS_UNLIKELY(ws_scene.phase >= WS_PHASE_CLOSING)) return NULL;
    task->holds++;
    ws_waker clone = waker->vtable->clone(waker->data);
    ws_held *held = ws_pool_take(&pool);
    held->waker = clone;
    held->task = task;
    held->poll = task->polls;
    held->users = 1;
    held->signal = NULL;
    held->published = held->finished = 0;
    ws_scene_publish(&held->published);
    return held;
}

/* Gives up the last use of a waker through `hook`, which is its wake or its drop. */
static WS_INLINE void consume(ws_held *held, void (*hook)(void *)) {
    ws_task *task = held->task;
    void *data = held->waker.data;
    ws_scene_receive(&held->published);
    ws_scene_receive(&held->finished);
    ws_pool_give(&pool, held);
    hook(data);
    ws_task_unhold(task);
    ws_scene_call_ended();
}

static void let_go(ws_held *held) {
    if (--held->users == 0) consume(held, held->waker.vtable->drop);
}

void ws_waker_drop(ws_held **slot) {
    ws_held *held = *slot;
    *slot = NULL;
    if (held) let_go(held);
}

void ws_waker_keep(ws_held **slot, ws_task *task, const ws_waker *waker) {
    ws_held *clone = clone_waker(task, waker);
    ws_held *old = *slot;
    *slot = clone;
    if (old) let_go(old);
}

/* Books a wake that is about to be sent, and returns the detail of its event. */
static WS_INLINE uint8_t book_wake(ws_task *task, uint8_t state, uint8_t detail) {
    if (state & WS_TASK_POLLING) detail |= WS_WAKE_IN_POLL;
    if (state & VOID_STATES)
        detail |= WS_WAKE_LATE;
    else if (!(detail & WS_WAKE_STALE))
        detail |= state & WS_TASK_OWED ? WS_WAKE_REDUNDANT : WS_WAKE_OWES;
    if (detail & WS_WAKE_OWES) {
        task->state = state | WS_TASK_OWED;
        if (!(state & WS_TASK_POLLING)) ws_scene.active++;
    } else {
        ws_scene.redundant_wakes++;
    }
    return detail;
}

WS_INLINE void ws_wake_self(ws_task *task, const ws_waker *waker, ws_audience audience) {
    /* With a known audience, nothing else in its poll could have changed the state yet. */
    uint8_t state = audience == WS_TO_ANYONE ? task->state : WS_TASK_POLLING;
    ws_emit_own(task, WS_EVENT_WAKE, book_wake(task, state, 0), audience);
    waker->vtable->wake_by_ref(waker->data);
}

WS_INLINE void ws_note_delivery(ws_task *task, uint32_t polls_before,
                                const uint64_t *events_before) {
    task->delivering--;
    if (WS_UNLIKELY(ws_events.next != events_before) && task->polls == polls_before &&
        (task->state & WS_TASK_OWED))
        ws_emit(WS_EVENT_DELIVERED, 0, task->cursor.by, WS_BY_HOST, WS_NONE, 0);
}

/* Uses up one of the waker's users. */
static WS_INLINE void send_wake(ws_held *held, bool by_value, const ws_cursor *by) {
    ws_task *task = held->task;
    uint32_t polls = task->polls;
    by_value &= held->users == 1;
    uint8_t detail = (by_value ? WS_WAKE_CONSUMES : 0) | (held->poll != polls ? WS_WAKE_STALE : 0);
    detail = book_wake(task, task->state, detail);
    ws_emit_about(task, by, WS_EVENT_WAKE, detail, 0);
    bool owes = detail & WS_WAKE_OWES;
    const uint64_t *events = ws_events.next;
    task->delivering += owes;
    if (by_value) {
        held->users = 0;
        consume(held, held->waker.vtable->wake);
    } else {
        ws_scene_receive(&held->published);
        held->waker.vtable->wake_by_ref(held->waker.data);
        ws_scene_publish(&held->finished);
        ws_scene_call_ended();
    }
    if (owes) ws_note_delivery(task, polls, events);
    if (!by_value) let_go(held);
}

void ws_waker_wake(ws_held **slot, const ws_cursor *by) {
    ws_held *held = *slot;
    if (!held) return;
    held->users++; /* The wake may lead to a poll that empties the slot. */
    send_wake(held, false, by);
}

void ws_waker_spend(ws_held **slot, const ws_cursor *by) {
    ws_held *held = *slot;
    *slot = NULL;
    if (held) send_wake(held, true, by);
}

bool ws_signal_wait(ws_signal *signal, ws_task *task, const ws_waker *waker) {
    if (signal->fired) return false;
    ws_held *held = clone_waker(task, waker);
    if (!held) return true;
    if (WS_UNLIKELY(signal->fired)) { /* On another thread, during the clone. */
        let_go(held);
        return false;
    }
    held->signal = signal;
    held->sibling = task->waits;
    task->waits = held;
    ws_held *first = signal->waiters;
    if (first) {
        held->next = first;
        held->previous = first->previous;
        held->previous->next = first->previous = held;
    } else {
        signal->waiters = held->next = held->previous = held;
    }
    return true;
}

static void leave_signal(ws_held *held) {
    ws_signal *signal = held->signal;
    held->previous->next = held->next;
    held->next->previous = held->previous;
    if (signal->waiters == held) signal->waiters = held->next == held ? NULL : held->next;
}

static WS_INLINE ws_held *take_waiter(ws_held *held) {
    leave_signal(held);
    ws_held **link = &held->task->waits;
    while (*link != held) link = &(*link)->sibling;
    *link = held->sibling;
    return held;
}

static WS_NOINLINE void wake_waiters(ws_signal *signal, const ws_cursor *by) {
    if (!ws_scene.wake_style)
        ws_scene.wake_style = BY_VALUE + ws_choose(WS_CHOICE_WAKE_STYLE, 2, ws_random_below);
    /* A wake may lead to a poll that resets the signal and waits for it again. */
    while (signal->fired && signal->waiters)
        send_wake(take_waiter(signal->waiters), ws_scene.wake_style == BY_VALUE, by);
}

WS_INLINE void ws_signal_fire(ws_signal *signal, const ws_cursor *by) {
    signal->fired = true;
    if (WS_UNLIKELY(signal->watcher)) ws_outside_rouse(signal);
    if (signal->waiters) wake_waiters(signal, by);
}

ws_held *ws_waits_withdraw(ws_task *task) {
    ws_held *waits = task->waits;
    task->waits = NULL;
    for (ws_held *held = waits; held; held = held->sibling) leave_signal(held);
    return waits;
}

void ws_waits_drop(ws_held *waits) {
    while (waits) {
        ws_held *next = waits->sibling;
        let_go(waits);
        waits = next;
    }
}

void ws_wakers_give_up(bool wake) {
    for (uint32_t number = 0; number < ws_scene.tasks && ws_scene.occupying; number++) {
        ws_task *task = ws_scene_task(number);
        if (!task->holds) continue;
        if (wake) {
            ws_waker_wake(&task->kept, &ws_stage.host);
            ws_waker_spend(&task->kept, &ws_stage.host);
            while (task->waits) send_wake(take_waiter(task->waits), true, &ws_stage.host);
        }
        if (task->kept || task->waits || task->control)
            ws_emit_at(&ws_stage.host, WS_EVENT_DROP_WAKER, 0, number, 0);
        ws_waker_drop(&task->kept);
        ws_waker_drop(&task->control);
        ws_waits_drop(ws_waits_withdraw(task));
    }
}

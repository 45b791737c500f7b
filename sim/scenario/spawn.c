#include "scenario/spawn.h"

#include "scenario/remote.h"
#include "scenario/waker.h"

/* A destructor's cursor is its own, where a poll's is the task's. */
static bool in_destructor(const ws_cursor *by) {
    return ws_by_task(by->by) && by != &ws_scene_task(by->by)->cursor;
}

/* Whether the host has promised not to make this call here and now. */
static WS_INLINE bool is_barred(const ws_cursor *by, uint32_t remote_flag) {
    ws_phase phase = ws_scene.phase;
    bool settled = phase == WS_PHASE_OPEN || phase == WS_PHASE_STOPPED;
    if (WS_UNLIKELY(ws_scene.remote) && ws_on_remote_thread())
        return !settled || !ws_executor_has(remote_flag);
    if (WS_LIKELY(settled)) return false;
    if (phase == WS_PHASE_GONE || !in_destructor(by)) return true;
    return phase == WS_PHASE_DESTROYING && ws_executor_has(WS_NO_SPAWN_IN_DESTROY);
}

WS_INLINE void ws_call_begin(void) {
    ws_scene.calls++;
    if (WS_UNLIKELY(ws_scene.phase == WS_PHASE_STOPPED) && ws_on_remote_thread())
        ws_scene_receive(&ws_scene.shutdown_ended);
}

WS_INLINE void ws_call_end(void) {
    ws_scene.calls--;
    if (WS_LIKELY(ws_threads.current == 0)) return;
    ws_scene_call_ended();
    if (ws_on_remote_thread()) ws_scene_publish(&ws_scene.remote_calls_ended);
    if (ws_scene.calls == 0 && ws_scene.phase != WS_PHASE_OPEN) ws_thread_wake_all(&ws_scene.calls);
}

void ws_calls_await(void) {
    while (ws_scene.calls)
        ws_thread_wait(&ws_scene.calls, WS_NEVER, "a call into the executor to return");
    ws_scene_receive(&ws_scene.remote_calls_ended);
}

static WS_INLINE void let_handle_go(ws_task *task, const ws_cursor *by) {
    if (--task->handle_users) return;
    ws_scene.handles--;
    if (ws_stage.executor.release) {
        ws_emit_at(by, WS_EVENT_RELEASE, task->state, task->cursor.by, 0);
        ws_scene_receive(&task->handle_published);
        ws_scene_receive(&task->handle_finished);
        ws_stage.executor.release(ws_scene.self, task->handle);
    }
    ws_task_unhold(task);
}

void ws_detach(ws_task *task, const ws_cursor *by) {
    if (!task || !task->owns_handle) return;
    task->owns_handle = false;
    /* A handle that may not be released from here waits for teardown. */
    if (task->spawning || is_barred(by, WS_REMOTE_CANCEL)) return;
    ws_call_begin();
    let_handle_go(task, by);
    ws_call_end();
}

void ws_release_all_handles(const ws_cursor *by) {
    for (uint32_t number = 0; number < ws_scene.tasks && ws_scene.handles; number++) {
        ws_task *task = ws_scene_task(number);
        if (!task->handle_users || task->spawning) continue;
        task->owns_handle = false;
        let_handle_go(task, by);
    }
}

void ws_stop_task(ws_task *task, const ws_cursor *by) {
    task->state |= WS_TASK_STOPPING;
    ws_waker_wake(&task->control, by);
}

static void cancel_by_handle(ws_task *task, const ws_cursor *by) {
    ws_emit_at(by, WS_EVENT_CANCEL, task->state, task->cursor.by, 0);
    ws_task_retire(task, WS_TASK_CANCELLED);
    ws_call_begin();
    task->handle_users++; /* A destructor may detach it meanwhile. */
    ws_scene_receive(&task->handle_published);
    ws_stage.executor.cancel(ws_scene.self, task->handle);
    ws_scene_publish(&task->handle_finished);
    let_handle_go(task, by);
    ws_call_end();
    /* Such an executor may keep the task for as long as we keep its handle. */
    if (ws_executor_has(WS_LATE_DROPS)) ws_signal_fire(&task->ended, by);
}

void ws_cancel(ws_task *task, const ws_cursor *by) {
    if (!task || ws_scene.phase >= WS_PHASE_CLOSING) return;
    if (!task->owns_handle && !(task->spawn_bits & WS_SPAWN_ROOT)) return;
    if (task->stoppable) {
        if (is_barred(by, WS_REMOTE_WAKE)) return;
        ws_emit_at(by, WS_EVENT_CANCEL, task->state | WS_TASK_STOPPING, task->cursor.by, 0);
        ws_stop_task(task, by);
    } else if (task->spawning) {
        task->cancel_wanted = true;
    } else if (!is_barred(by, WS_REMOTE_CANCEL)) {
        cancel_by_handle(task, by);
    }
}

WS_INLINE ws_task *ws_task_create(const ws_statement *start, uint32_t actor, uint8_t spawn_bits,
                                  const ws_cursor *by) {
    static const ws_task fresh;
    ws_task *task = ws_pool_take(&ws_stage.tasks);
    bool late = ws_scene.phase != WS_PHASE_OPEN;
    uint32_t number = ws_scene.tasks++;
    *task = fresh;
    task->cursor.at = start;
    task->cursor.by = number;
    task->state = late ? WS_TASK_CLOSED : WS_TASK_OWED;
    task->spawn_bits = spawn_bits;
    task->actor = actor;
    ws_scene.active += !late;
    ws_scene.occupying++;
    ws_scene.live++;
    ws_scene.peak_live = WS_MAX(ws_scene.peak_live, ws_scene.live);
    ws_emit_about(task, by, WS_EVENT_SPAWN, spawn_bits | (late ? WS_SPAWN_LATE : 0), actor);
    return task;
}

static WS_INLINE bool can_spawn(uint32_t actor, const ws_cursor *by) {
    const ws_executor *executor = &ws_stage.executor;
    /* One slot is kept for a root. */
    uint64_t slots = ws_scene.occupying + (uint64_t)(executor->block_on && !ws_scene.root);
    if (WS_LIKELY(executor->spawn && slots < executor->max_live_tasks &&
                  !is_barred(by, WS_REMOTE_SPAWN)))
        return true;
    ws_emit_at(by, WS_EVENT_SPAWN_SKIPPED, 0, WS_NONE, actor);
    return false;
}

static WS_INLINE void hand_over(ws_task *task, const ws_cursor *by) {
    const uint64_t *events = ws_events.next;
    task->spawning = true;
    task->holds = task->handle_users = task->delivering = 1;
    ws_scene.handles++;
    ws_call_begin();
    ws_scene_touch_task(task, (uintptr_t)ws_stage.executor.spawn + 1);
    task->handle = ws_stage.executor.spawn(ws_scene.self, task);
    ws_scene_publish(&task->handle_published);
    task->spawning = false;
    ws_note_delivery(task, 0, events);
    bool may_use_handle =
        !ws_scene.remote || !ws_on_remote_thread() || ws_executor_has(WS_REMOTE_CANCEL);
    if (may_use_handle) {
        bool detached = !task->owns_handle || ws_scene.phase >= WS_PHASE_CLOSING;
        if (detached) task->owns_handle = false;
        if (WS_UNLIKELY(task->cancel_wanted)) cancel_by_handle(task, by);
        if (detached) let_handle_go(task, by);
    }
    ws_call_end();
}

void ws_spawn(uint32_t actor, const ws_cursor *by) {
    if (!can_spawn(actor, by)) return;
    const ws_actor *script = &ws_stage.scenario->actors.items[actor];
    ws_task *task =
        ws_task_create(&ws_stage.scenario->statements.items[script->header + 1], actor, 0, by);
    task->owns_handle = true;
    task->stoppable = script->cancelled && !ws_stage.executor.cancel;
    ws_role *role = &ws_stage.roles.items[actor];
    ws_task *older = role->newest;
    role->newest = task;
    hand_over(task, by);
    if (older) ws_detach(older, by);
    ws_signal_fire(&role->spawned, by);
}

bool ws_spawn_helper(const ws_task *parent, void *awaited) {
    const ws_cursor *by = &parent->cursor;
    if (!can_spawn(parent->actor, by)) return false;
    ws_task *task = ws_task_create(by->at, parent->actor, WS_SPAWN_HELPER, by);
    task->awaited = awaited;
    hand_over(task, by);
    return true;
}

#include "scenario/hazard.h"

#include "world/clock.h"

static WS_LIST(const ws_task *) holders;

void ws_hazards_reset(void) {
    holders.count = 0;
    while (holders.count < ws_stage.scenario->name_count[WS_NAME_LOCK]) WS_PUSH(&holders, NULL);
}

void ws_work(const ws_task *task, uint64_t *worked_ns) {
    uint64_t duration_ns = task->cursor.at->amount;
    if (ws_threads.started > 1) {
        ws_scene.working++;
        ws_thread_wait(task, ws_now_ns + duration_ns, "its task's slow work");
        ws_scene.working--;
    } else {
        ws_now_ns += duration_ns;
    }
    *worked_ns += duration_ns;
    ws_emit_at(&task->cursor, WS_EVENT_WORK, 0, task->cursor.by, *worked_ns);
}

void ws_lock(ws_task *task) {
    const ws_task **holder = &holders.items[task->cursor.at->name];
    ws_emit_at(&task->cursor, WS_EVENT_LOCK, *holder != NULL, task->cursor.by, 0);
    ws_scene.lock_waiters++;
    while (*holder) ws_thread_wait((const void *)holder, WS_NEVER, "one of the scenario's locks");
    ws_scene.lock_waiters--;
    *holder = task;
    task->locks++;
}

static bool give_up(ws_task *task, size_t lock) {
    if (holders.items[lock] != task) return false;
    holders.items[lock] = NULL;
    task->locks--;
    ws_thread_wake_all((const void *)&holders.items[lock]);
    return true;
}

void ws_unlock(ws_task *task) {
    if (give_up(task, task->cursor.at->name))
        ws_emit_at(&task->cursor, WS_EVENT_UNLOCK, 0, task->cursor.by, 0);
}

void ws_unlock_all(ws_task *task) {
    for (size_t lock = 0; lock < holders.count && task->locks; lock++) give_up(task, lock);
}

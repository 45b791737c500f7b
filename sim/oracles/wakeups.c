#include "oracles/families.h"

static WS_NOINLINE void judge_debts(ws_when when) {
    const ws_task *owed = ws_scene_find(WS_TASK_OWED, WS_TASK_POLLING);
    if (owed) ws_find(WS_LOST_WAKEUP, when, owed->cursor.by, 0, 0);
}

WS_INLINE void ws_wakeups_observe(ws_event_kind kind, uint8_t detail, uint32_t task) {
    if (kind == WS_EVENT_IDLE && detail != WS_IDLE_LOCKED) {
        bool spinning = detail == WS_IDLE_SPINNING;
        if (spinning) ws_find(WS_BUSY_SPIN, WS_WHEN_SPINNING, task, 0, ws_scene_bound());
        ws_chances[WS_LOST_WAKEUP] += ws_scene.tasks != 0;
        /* The task whose poll shows the spin is active without being owed. */
        if (ws_scene.active > spinning) judge_debts(ws_when_idle(detail));
    } else if (kind == WS_EVENT_RETURN && detail == WS_HOOK_BLOCK_ON) {
        ws_chances[WS_LOST_WAKEUP]++;
        if (!(ws_scene_task(task)->state & WS_TASK_READY)) judge_debts(WS_WHEN_BLOCK_ON_RETURNED);
    }
}

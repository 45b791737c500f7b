#include "oracles/families.h"

/* Looks for a task that should be gone: any at all, or one that has one of these states. */
static WS_NOINLINE void judge_survivors(ws_when when, uint8_t states, bool held_may_stay) {
    for (uint32_t number = ws_scene_first_undropped(); number < ws_scene.tasks; number++) {
        const ws_task *task = ws_scene_task(number);
        if (task->state & (WS_TASK_DROPPED | WS_TASK_POLLING)) continue;
        if ((states && !(task->state & states)) || (held_may_stay && task->holds)) continue;
        ws_find(WS_MISSING_DROP, when, number, 0, 0);
        return;
    }
}

static WS_INLINE bool is_early(uint8_t state) {
    const uint8_t excused = WS_TASK_READY | WS_TASK_CANCELLED | WS_TASK_CLOSED;
    return !(state & excused) && (state & (WS_TASK_OWED | WS_TASK_WAKEABLE));
}

WS_INLINE void ws_drops_observe(ws_event_kind kind, uint8_t detail, uint32_t task) {
    if (kind == WS_EVENT_DROP) {
        if (WS_UNLIKELY(is_early(detail))) ws_find(WS_EARLY_DROP, WS_WHEN_ANY, task, 0, 0);
    } else if (kind == WS_EVENT_IDLE && detail != WS_IDLE_LOCKED) {
        if (ws_scene.drops_due && ws_scene.phase == WS_PHASE_OPEN)
            judge_survivors(ws_when_idle(detail), WS_TASK_READY | WS_TASK_CANCELLED,
                            ws_executor_has(WS_LATE_DROPS));
    } else if (kind == WS_EVENT_RETURN && detail == WS_HOOK_BLOCK_ON) {
        const ws_task *root = ws_scene_task(task);
        bool may_stay =
            (root->state & WS_TASK_READY) && root->holds && ws_executor_has(WS_LATE_DROPS);
        if (!(root->state & WS_TASK_DROPPED) && !may_stay)
            ws_find(WS_MISSING_DROP, WS_WHEN_BLOCK_ON_RETURNED, task, 0, 0);
    } else if (kind == WS_EVENT_RETURN && detail == WS_HOOK_DESTROY) {
        if (ws_scene.dropped != ws_scene.tasks && !ws_executor_has(WS_LATE_DROPS))
            judge_survivors(WS_WHEN_DESTROYED, 0, false);
    } else if (kind == WS_EVENT_END) {
        ws_chances[WS_MISSING_DROP] += ws_scene.tasks;
        if (ws_scene.dropped != ws_scene.tasks) judge_survivors(WS_WHEN_DESTROYED, 0, false);
    }
}

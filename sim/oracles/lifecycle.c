#include "oracles/families.h"
#include "scenario/loop.h"

static WS_NOINLINE void judge_thread(ws_event_kind kind, uint32_t task) {
    /* On a callback loop it is the host that drops tasks. */
    if (!ws_executor_has(WS_LOCAL_TASKS) || (kind == WS_EVENT_DROP && ws_stage_loop())) return;
    ws_chances[WS_WRONG_THREAD]++;
    if (ws_threads.current != 0) ws_find(WS_WRONG_THREAD, WS_WHEN_ANY, task, ws_threads.current, 0);
}

static WS_COLD void refuse_poll(uint8_t state, uint32_t task) {
    ws_kind kind = state & WS_TASK_POLLING ? WS_OVERLAPPING_POLL : WS_POLL_AFTER_READY;
    ws_find(state & WS_TASK_DROPPED ? WS_POLL_AFTER_DROP : kind, WS_WHEN_ANY, task, 0, 0);
}

WS_INLINE void ws_lifecycle_observe(ws_event_kind kind, uint8_t detail, uint32_t task) {
    if (kind == WS_EVENT_POLL) {
        if (WS_UNLIKELY(detail & (WS_TASK_POLLING | WS_TASK_READY | WS_TASK_DROPPED)))
            refuse_poll(detail, task);
    } else if (kind == WS_EVENT_DROP) {
        if (WS_UNLIKELY(detail & (WS_TASK_POLLING | WS_TASK_DROPPED)))
            ws_find(detail & WS_TASK_DROPPED ? WS_DOUBLE_DROP : WS_DROP_DURING_POLL, WS_WHEN_ANY,
                    task, 0, 0);
    } else {
        return;
    }
    if (WS_UNLIKELY(ws_threads.started > 1)) judge_thread(kind, task);
}

void ws_lifecycle_count_chances(void) {
    ws_chances[WS_POLL_AFTER_READY] += ws_scene.polls;
    ws_chances[WS_POLL_AFTER_DROP] += ws_scene.polls;
    ws_chances[WS_OVERLAPPING_POLL] += ws_scene.polls;
    ws_chances[WS_DOUBLE_DROP] += ws_scene.dropped;
    ws_chances[WS_DROP_DURING_POLL] += ws_scene.dropped;
    ws_chances[WS_EARLY_DROP] += ws_scene.dropped;
}

#include "oracles/families.h"
#include "scenario/timer.h"
#include "world/clock.h"

#define HOG_NS (10 * WS_MS)

static bool others_wait(void) {
    if (ws_scene_find(WS_TASK_OWED, WS_TASK_POLLING)) return true;
    return ws_threads.started == 1 &&
           WS_MIN(ws_timer_next_deadline(false), ws_timer_next_deadline(true)) < ws_now_ns;
}

WS_INLINE void ws_conduct_observe(ws_event_kind kind, uint8_t detail, uint32_t task,
                                  uint64_t value) {
    if (kind == WS_EVENT_PENDING) {
        if (detail & WS_PENDING_SILENT) ws_find(WS_SILENT_PENDING, WS_WHEN_ANY, task, 0, 0);
        if (detail & WS_PENDING_LOCKED) ws_find(WS_LOCK_ACROSS_AWAIT, WS_WHEN_ANY, task, 0, 0);
    } else if (kind == WS_EVENT_WORK) {
        ws_chances[WS_HOG]++;
        if (value > HOG_NS && others_wait()) ws_find(WS_HOG, WS_WHEN_ANY, task, value, HOG_NS);
    } else if (kind == WS_EVENT_LOCK) {
        ws_chances[WS_LOCK_ACROSS_AWAIT]++;
    } else if (kind == WS_EVENT_IDLE && detail == WS_IDLE_LOCKED) {
        if (!(ws_verdict.kinds & WS_KIND_BIT(WS_LOCK_ACROSS_AWAIT)))
            ws_find(WS_DEADLOCK, WS_WHEN_LOCKED, WS_NONE, 0, 0);
    }
}

/* Starvation is judged when the debt is paid, since a poll that never comes is a lost wakeup. Time
 * here is counted in polls. */
#include "oracles/families.h"

static struct {
    uint32_t now;
    /* Some task has been polled twice since just before this, which is all that round robin asks.
     */
    uint32_t twice_since;
    uint32_t surely_fair; /* A wait this short is within the eventual bound. */
    uint32_t poller;      /* The one thread that has polled, or WS_NONE before the first. */
    bool round_robin;
    uint64_t fair_round;
} fairness;

void ws_fairness_begin(void) {
    const ws_executor *executor = &ws_stage.executor;
    fairness.now = fairness.twice_since = 0;
    fairness.poller = WS_NONE;
    fairness.fair_round = 0;
    fairness.round_robin = executor->fairness == WS_FAIR_ROUND_ROBIN;
    fairness.surely_fair = executor->fairness == WS_FAIR_NONE
                               ? UINT32_MAX
                               : (uint32_t)WS_MIN(ws_scene_bound(), UINT32_MAX);
}

uint32_t ws_fair_polls(void) {
    return fairness.now;
}

static WS_NOINLINE void judge_wait(const ws_task *task) {
    uint32_t waited = fairness.now - task->owed_at;
    if (task->delivering) return; /* The wait starts when the wake returns. */
    if (fairness.round_robin && fairness.twice_since > task->owed_at)
        ws_find(WS_STARVATION, WS_WHEN_ROUND_ROBIN, task->cursor.by, waited, 0);
    else if (waited > fairness.surely_fair && waited > ws_scene_bound())
        ws_find(WS_STARVATION, WS_WHEN_BUSY, task->cursor.by, waited, ws_scene_bound());
}

/* With threads, a poll counts only if the others have had their turn since the last that did. */
static WS_NOINLINE bool counts_among_threads(void) {
    if (fairness.poller == WS_NONE) fairness.poller = ws_threads.current;
    /* Polls on several threads have no order to keep. */
    if (fairness.poller != ws_threads.current) fairness.round_robin = false;
    bool fair = ws_threads.runnable == 1 || fairness.fair_round != ws_threads.fair_rounds;
    fairness.fair_round = ws_threads.fair_rounds;
    /* Nor has a thread that is held by a slow task, with a queue of its own perhaps. */
    return fair && !ws_scene.working && !ws_scene.lock_waiters;
}

static WS_INLINE void on_poll(uint8_t state, ws_task *task) {
    bool counts = WS_LIKELY(ws_threads.started == 1) || counts_among_threads();
    if (state & WS_TASK_OWED) {
        bool suspect = fairness.round_robin ? fairness.twice_since > task->owed_at
                                            : fairness.now - task->owed_at > fairness.surely_fair;
        if (WS_UNLIKELY(suspect)) judge_wait(task);
    }
    if (!counts) return;
    fairness.twice_since = WS_MAX(fairness.twice_since, task->polled_at);
    task->polled_at = ++fairness.now;
}

WS_INLINE void ws_fairness_observe(ws_event_kind kind, uint8_t detail, uint32_t number,
                                   ws_task *task) {
    if (kind == WS_EVENT_POLL) {
        on_poll(detail, task ? task : ws_scene_task(number));
    } else if (kind == WS_EVENT_SPAWN || kind == WS_EVENT_DELIVERED ||
               (kind == WS_EVENT_PENDING && (detail & WS_PENDING_OWED)) ||
               (kind == WS_EVENT_WAKE &&
                (detail & (WS_WAKE_OWES | WS_WAKE_IN_POLL)) == WS_WAKE_OWES)) {
        /* A task that is woken in its own poll starts to wait when that poll ends. */
        (task ? task : ws_scene_task(number))->owed_at = fairness.now;
    }
}

void ws_fairness_judge_unpaid(void) {
    for (uint32_t task = 0; task < ws_scene.tasks; task++)
        if ((ws_scene_task(task)->state & (WS_TASK_OWED | WS_TASK_POLLING)) == WS_TASK_OWED)
            judge_wait(ws_scene_task(task));
}

void ws_fairness_count_chances(void) {
    /* Under the eventual bound, a short run could not have shown starvation. */
    if (ws_scene.peak_live > 1 && (fairness.round_robin || fairness.now > fairness.surely_fair))
        ws_chances[WS_STARVATION] += fairness.now;
}

#include "scenario/remote.h"

#include "core/choice.h"
#include "scenario/spawn.h"
#include "scenario/timer.h"
#include "scenario/waker.h"

enum { REMOTE_ACTORS_MAX = 16 };
enum { REMOTE_FLAGS = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL };

/* Valid while ws_scene.remote is set. */
static struct {
    uint32_t threads[REMOTE_ACTORS_MAX];
    uint32_t count;
    uint32_t courier; /* Or 0. */
    uint32_t errands;
    uint32_t busy;
    bool actors_end, courier_ends;
} remote;

static uint32_t flags_needed(const ws_statement *statement) {
    switch (statement->op) {
    case WS_OP_FIRE:
    case WS_OP_WAKE:
    case WS_OP_WAKE_ONCE:
    case WS_OP_DROP_WAKER: return WS_REMOTE_WAKE;
    /* A spawn or cancel also wakes whoever joins the task. */
    case WS_OP_SPAWN: return WS_REMOTE_SPAWN | WS_REMOTE_WAKE;
    case WS_OP_CANCEL: return WS_REMOTE_WAKE | (ws_stage.executor.cancel ? WS_REMOTE_CANCEL : 0);
    case WS_OP_DETACH: return WS_REMOTE_CANCEL | WS_REMOTE_WAKE;
    default: return 0;
    }
}

static bool may_be_remote(const ws_outsider *outsider) {
    uint32_t needed = 0;
    for (const ws_statement *at = outsider->cursor.at; at != outsider->end; at++)
        needed |= flags_needed(at);
    return needed && ws_executor_has(needed);
}

static void run_actor(void *argument) {
    ws_outsider *outsider = argument;
    while (outsider->stepping || !remote.actors_end) {
        if (!outsider->stepping) {
            ws_thread_wait(outsider, WS_NEVER, NULL);
            continue;
        }
        ws_outsider_step(outsider);
        while (!remote.actors_end && !ws_scene.shutdown_wanted && ws_outsider_is_ready(outsider) &&
               ws_choose(WS_CHOICE_LANDING, 2, ws_random_below))
            ws_outsider_step(outsider);
        remote.busy--;
    }
}

static void run_courier(void *argument) {
    (void)argument;
    while (remote.errands || !remote.courier_ends) {
        uint32_t errands = remote.errands;
        if (!errands) {
            ws_thread_wait(&remote.errands, WS_NEVER, NULL);
            continue;
        }
        remote.errands = 0;
        remote.busy++;
        if (errands & WS_ERRAND_TIMERS) ws_timers_fire_due();
        if (ws_scene.root && (errands & WS_ERRAND_STOP_ROOT))
            ws_stop_task(ws_scene.root, &ws_stage.host);
        else if (ws_scene.root && (errands & WS_ERRAND_WAKE_ROOT))
            ws_waker_wake(&ws_scene.root->control, &ws_stage.host);
        if (errands & WS_ERRAND_LAST_WAKES) ws_wakers_give_up(true);
        ws_scene.attention_ns = 0;
        remote.busy--;
    }
}

static uint32_t mostly_remote(ws_random *random, uint32_t options) {
    return ws_random_one_in(random, 4) ? 0 : options - 1;
}

void ws_remote_begin(void) {
    if (WS_LIKELY(!(ws_stage.executor.flags & REMOTE_FLAGS))) return;
    if (!ws_choose(WS_CHOICE_REMOTE, 2, mostly_remote)) return;
    ws_scene.remote = true;
    remote.count = remote.courier = remote.errands = remote.busy = 0;
    remote.actors_end = remote.courier_ends = false;
    for (size_t i = 0; i < ws_outsiders.count && remote.count < REMOTE_ACTORS_MAX; i++) {
        ws_outsider *outsider = &ws_outsiders.items[i];
        outsider->remote = may_be_remote(outsider);
        if (outsider->remote) remote.threads[remote.count++] = ws_thread_start(run_actor, outsider);
    }
    if (ws_executor_has(WS_REMOTE_WAKE)) remote.courier = ws_thread_start(run_courier, NULL);
}

bool ws_on_remote_thread(void) {
    if (!ws_scene.remote || ws_threads.current == 0) return false;
    for (uint32_t i = 0; i < remote.count; i++)
        if (remote.threads[i] == ws_threads.current) return true;
    return remote.courier == ws_threads.current;
}

bool ws_has_courier(void) {
    return ws_scene.remote && remote.courier;
}

bool ws_remote_is_busy(void) {
    return ws_scene.remote && (remote.busy || remote.errands);
}

void ws_remote_release(ws_outsider *outsider) {
    outsider->stepping = true;
    remote.busy++;
    ws_thread_wake_all(outsider);
}

void ws_courier_send(ws_errand errand) {
    remote.errands |= errand;
    ws_thread_wake_all(&remote.errands);
}

void ws_remote_end_actors(void) {
    remote.actors_end = true;
    for (size_t i = 0; i < ws_outsiders.count; i++) ws_thread_wake_all(&ws_outsiders.items[i]);
    for (uint32_t i = 0; i < remote.count; i++) ws_thread_join(remote.threads[i]);
}

void ws_remote_end_courier(void) {
    if (!ws_has_courier()) return;
    remote.courier_ends = true;
    ws_thread_wake_all(&remote.errands);
    ws_thread_join(remote.courier);
    remote.courier = 0;
}

#include "scenario/director.h"

#include "core/choice.h"
#include "scenario/action.h"
#include "scenario/await.h"
#include "scenario/hazard.h"
#include "scenario/idle.h"
#include "scenario/remote.h"
#include "scenario/spawn.h"
#include "scenario/timer.h"
#include "scenario/waker.h"
#include "world/clock.h"
#include "world/world.h"

#include <string.h>

typedef enum {
    WAKERS_DROPPED_AFTER,
    WAKERS_DROPPED_BEFORE,
    WAKERS_WOKEN_AFTER,
    WAKERS_RACE,
    WAKER_FATES
} waker_fate;

void ws_stage_set_executor(const ws_executor *executor) {
    ws_executor *table = &ws_stage.executor;
    *table = (ws_executor){0};
    memcpy(table, executor, WS_MIN(executor->struct_size, sizeof *table));
    if (!table->timer_slack_ns) table->timer_slack_ns = 2 * WS_MS;
    if (!table->longest_park_ns) table->longest_park_ns = 100 * WS_MS;
    if (!table->max_live_tasks) table->max_live_tasks = UINT64_MAX;
}

static WS_INLINE void call_hook(ws_hook hook, void (*function)(void *)) {
    ws_emit_host(WS_EVENT_CALL, (uint8_t)hook, 0);
    function(ws_scene.self);
}

static void spawn_starting_tasks(void) {
    const ws_scenario *scenario = ws_stage.scenario;
    for (uint32_t number = 0; number < scenario->actors.count; number++) {
        const ws_actor *actor = &scenario->actors.items[number];
        if (actor->op == WS_OP_TASK ? !actor->spawned
                                    : actor->op == WS_OP_ROOT && !ws_stage.executor.block_on)
            ws_spawn(number, &ws_stage.host);
    }
}

/* `actor` is the scenario's root, or WS_NONE for one of the host's that lasts while anything else
 * can happen. */
static void block_on(uint32_t actor) {
    const ws_scenario *scenario = ws_stage.scenario;
    bool own = actor == WS_NONE;
    size_t start = own ? scenario->statements.count : scenario->actors.items[actor].header + 1;
    ws_task *root = ws_task_create(&scenario->statements.items[start], actor,
                                   WS_SPAWN_ROOT | (own ? WS_SPAWN_HELPER : 0), &ws_stage.host);
    root->stoppable = true;
    ws_scene.root = root;
    if (!own) {
        ws_stage.roles.items[actor].newest = root;
        ws_signal_fire(&ws_stage.roles.items[actor].spawned, &ws_stage.host);
    }
    ws_scene.feeding = !ws_has_courier();
    ws_scene.turn_start_ns = ws_now_ns;
    ws_set_driving(true);
    ws_emit_host(WS_EVENT_CALL, WS_HOOK_BLOCK_ON, 0);
    ws_stage.executor.block_on(ws_scene.self, root);
    ws_set_driving(false);
    ws_scene.feeding = false;
    ws_emit(WS_EVENT_RETURN, WS_HOOK_BLOCK_ON, root->cursor.by, WS_BY_HOST, WS_NONE, 0);
    ws_scene.root = NULL;
}

/* Returns at the next idle point. */
static void drive_until_idle(void) {
    const ws_executor *executor = &ws_stage.executor;
    uint64_t foreign_calls = 0;
    uint64_t began_ns = 0;
    if (executor->run) {
        do {
            foreign_calls = ws_scene.foreign_calls;
            ws_scene.turn_start_ns = began_ns = ws_now_ns;
            ws_set_driving(true);
            call_hook(WS_HOOK_RUN, executor->run);
            ws_set_driving(false);
            ws_emit_host(WS_EVENT_RETURN, WS_HOOK_RUN, 0);
            ws_await_quiet();
        } while (foreign_calls != ws_scene.foreign_calls);
    } else {
        ws_await_quiet();
    }
    ws_emit_host(WS_EVENT_IDLE, executor->run ? WS_IDLE_RETURNED : WS_IDLE_PARKED, began_ns);
}

static void enter_phase(ws_phase phase) {
    if (ws_scene.phase == WS_PHASE_OPEN && ws_scene.dropped != ws_scene.tasks)
        for (uint32_t number = 0; number < ws_scene.tasks; number++)
            ws_task_retire(ws_scene_task(number), WS_TASK_CLOSED);
    ws_scene.phase = phase;
    ws_calls_await();
}

static void shut_down(void) {
    ws_scene.shutdown_wanted = false;
    if (ws_scene.phase != WS_PHASE_OPEN) return;
    enter_phase(WS_PHASE_STOPPING);
    call_hook(WS_HOOK_SHUTDOWN, ws_stage.executor.shutdown);
    ws_scene_publish(&ws_scene.shutdown_ended);
    ws_scene.phase = WS_PHASE_STOPPED;
    ws_emit_host(WS_EVENT_RETURN, WS_HOOK_SHUTDOWN, 0);
}

/* So that block_on also meets an executor that `run` has left with parked tasks and timers. */
static bool root_waits(void) {
    return ws_stage.executor.run && ws_choose(WS_CHOICE_ROOT, 2, ws_often_dull);
}

static void play(void) {
    const ws_executor *executor = &ws_stage.executor;
    uint32_t root = executor->block_on ? ws_stage.scenario->root : WS_NONE;
    while (!ws_scene.destroy_wanted) {
        if (ws_scene.shutdown_wanted) {
            shut_down();
        } else if (ws_scene.phase != WS_PHASE_OPEN) {
            ws_await_quiet();
            if (!ws_make_move()) return;
        } else if (root != WS_NONE && !root_waits()) {
            block_on(root);
            root = WS_NONE;
        } else if (executor->block_on && !executor->run) {
            block_on(WS_NONE);
            if (!ws_scene.shutdown_wanted) return;
        } else {
            drive_until_idle();
            if (!ws_scene.shutdown_wanted && !ws_make_move() && root == WS_NONE) return;
        }
    }
}

static waker_fate choose_waker_fate(void) {
    if (ws_executor_has(WS_BORROWED_WAKERS)) return WAKERS_DROPPED_BEFORE;
    if (!ws_scene.occupying) return WAKERS_DROPPED_AFTER;
    return ws_choose(WS_CHOICE_TEARDOWN, ws_has_courier() ? WAKER_FATES : WAKERS_RACE,
                     ws_random_below);
}

static void tear_down(void) {
    if (ws_scene.remote) ws_remote_end_actors();
    if (ws_scene.shutdown_wanted) shut_down();
    ws_emit_host(WS_EVENT_TEARDOWN, ws_scene.active != 0, 0);
    enter_phase(WS_PHASE_CLOSING);
    ws_release_all_handles(&ws_stage.host);
    waker_fate fate = choose_waker_fate();
    if (ws_executor_has(WS_BORROWED_WAKERS)) ws_await_quiet();
    if (fate == WAKERS_DROPPED_BEFORE) ws_wakers_give_up(false);
    if (fate == WAKERS_RACE)
        ws_courier_send(WS_ERRAND_LAST_WAKES);
    else
        ws_remote_end_courier();
    if (ws_executor_has(WS_BORROWED_WAKERS)) ws_await_quiet();

    enter_phase(WS_PHASE_DESTROYING);
    call_hook(WS_HOOK_DESTROY, ws_stage.executor.destroy);
    ws_scene.phase = WS_PHASE_GONE;
    ws_remote_end_courier();
    ws_await_quiet();
    ws_emit_host(WS_EVENT_RETURN, WS_HOOK_DESTROY, 0);
    ws_wakers_give_up(fate == WAKERS_WOKEN_AFTER);
    ws_await_quiet(); /* Threads that outlive the executor may act on those. */
    ws_emit_host(WS_EVENT_END, 0, 0);
}

static void first_thread(void *argument) {
    (void)argument;
    ws_emit_host(WS_EVENT_CALL, WS_HOOK_CREATE, 0);
    ws_scene.self = ws_stage.executor.create();
    ws_remote_begin();
    spawn_starting_tasks();
    ws_outside_begin();
    play();
    tear_down();
}

void ws_direct(const ws_scenario *scenario) {
    ws_scene_reset(scenario);
    ws_wakers_reset();
    ws_timers_reset();
    ws_actions_reset();
    ws_awaits_reset();
    ws_hazards_reset();
    ws_outside_reset();
    ws_idle_reset();
    ws_world_begin(first_thread, NULL);
}

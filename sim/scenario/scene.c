#include "scenario/scene.h"

#include "scenario/loop.h"
#include "world/race.h"
#include "world/world.h"

#include <string.h>

ws_scene_state ws_scene;
ws_stage_setting ws_stage = {
    .tasks = {.place = WS_POOL_TASKS, .what = "tasks", .size = sizeof(ws_task)}};

void ws_scene_reset(const ws_scenario *scenario) {
    static const ws_scene_state fresh;
    ws_scene = fresh;
    ws_stage.scenario = scenario;
    ws_stage.host = (ws_cursor){.at = scenario->statements.items + scenario->statements.count,
                                .by = WS_BY_HOST};
    ws_pool_reset(&ws_stage.tasks);
    size_t events = scenario->name_count[WS_NAME_EVENT];
    WS_RESERVE(&ws_stage.roles, scenario->actors.count + 1);
    WS_RESERVE(&ws_stage.events, events + 1);
    memset(ws_stage.roles.items, 0, scenario->actors.count * sizeof(ws_role));
    memset(ws_stage.events.items, 0, events * sizeof(ws_signal));
}

uint64_t ws_scene_bound(void) {
    uint64_t declared = ws_stage.executor.starvation_bound;
    return (declared ? declared : 128 * ((uint64_t)ws_scene.peak_live + 2)) +
           ws_scene.redundant_wakes;
}

static WS_COLD void budget_spent(void) {
    ws_world_limit("still busy after %s polls and steps (--run-size raises the limit)",
                   ws_count_word(ws_scene_budget()).text);
}

WS_INLINE void ws_scene_spend(void) {
    if (WS_UNLIKELY(++ws_scene.steps + ws_scene.polls > ws_scene_budget())) budget_spent();
}

uint32_t ws_scene_first_undropped(void) {
    while (ws_scene.first_undropped < ws_scene.tasks &&
           (ws_scene_task(ws_scene.first_undropped)->state & WS_TASK_DROPPED))
        ws_scene.first_undropped++;
    return ws_scene.first_undropped;
}

ws_task *ws_scene_find(uint8_t wanted, uint8_t unwanted) {
    for (uint32_t number = ws_scene_first_undropped(); number < ws_scene.tasks; number++) {
        ws_task *task = ws_scene_task(number);
        if ((task->state & wanted) && !(task->state & unwanted)) return task;
    }
    return NULL;
}

WS_INLINE void ws_task_retire(ws_task *task, uint8_t state_bit) {
    const uint8_t ended = WS_TASK_READY | WS_TASK_CANCELLED;
    uint8_t before = task->state;
    task->state = (before | state_bit) & (uint8_t)~WS_TASK_OWED;
    ws_scene.active -= (before & (WS_TASK_OWED | WS_TASK_POLLING)) == WS_TASK_OWED;
    if (state_bit == WS_TASK_CLOSED || (before & WS_TASK_DROPPED)) return;
    ws_scene.live -= !(before & ended);
    if (state_bit == WS_TASK_DROPPED) {
        ws_scene.drops_due -= (before & ended) != 0;
        ws_scene.occupying -= task->holds == 0;
        ws_scene.dropped++;
    } else {
        ws_scene.drops_due += !(before & ended);
    }
}

void ws_task_unhold(ws_task *task) {
    if (--task->holds == 0 && (task->state & WS_TASK_DROPPED)) ws_scene.occupying--;
}

WS_INLINE void ws_scene_touch_task(const ws_task *task, uintptr_t caller) {
    static const ws_race_subject subject = {"task", {NULL, "had it"}, WS_UNORDERED_REMARK};
    /* A call that the lifecycle forbids is a finding of its own. */
    if (WS_UNLIKELY(ws_race_tracking) && !ws_stage_loop() &&
        !(task->state & (WS_TASK_POLLING | WS_TASK_DROPPED)))
        ws_race_touch(task, true, &subject, caller);
}

#include "campaign/run.h"

#include "campaign/target.h"
#include "scenario/scene.h"
#include "world/image.h"
#include "world/world.h"

#include <stdlib.h>

static void record_fault(void) {
    ws_record_finding(ws_world_fault()->kind, (ws_finding){.task = WS_NONE});
}

static void count_chances(void) {
    const ws_image_facts *image = ws_image();
    ws_chances[WS_CRASH]++;
    ws_chances[WS_HANG]++;
    ws_chances[WS_DEADLOCK]++;
    if (!image->instrumented_accesses) return;
    ws_chances[WS_USE_AFTER_FREE]++;
    ws_chances[WS_DATA_RACE] += ws_threads.started > 1 && !ws_world.ignore_races;
}

ws_outcome ws_run(const ws_scenario *scenario, const ws_choice_source *choices) {
    const ws_target_driver *driver = ws_loaded_driver();
    ws_choices_begin(choices);
    ws_events_begin();
    driver->begin(scenario);
    ws_oracles_begin();
    ws_stop stop = ws_world_run();
    while (stop == WS_STOP_IDLE && driver->resolve_stall()) stop = ws_world_run();

    ws_outcome outcome = {.end = WS_RUN_JUDGED};
    switch (stop) {
    case WS_STOP_DONE:
        ws_chances[WS_LEAK]++;
        if (ws_world_find_leak()) record_fault();
        break;
    case WS_STOP_IDLE:
        ws_world_describe_deadlock();
        record_fault();
        break;
    case WS_STOP_FAULT: record_fault(); break;
    case WS_STOP_LIMIT: outcome.end = WS_RUN_CUT_SHORT; break;
    case WS_STOP_UNMODELLED: outcome.end = WS_RUN_UNCONTROLLED; break;
    case WS_STOP_ABANDONED: break;
    }
    ws_oracles_end(outcome.end == WS_RUN_CUT_SHORT);
    count_chances();
    outcome.kinds = ws_verdict.kinds;
    outcome.hash = ws_events_hash();
    outcome.polls = ws_scene.polls;
    return outcome;
}

void ws_case_copy(ws_case *to, const ws_case *from) {
    ws_scenario_copy(&to->scenario, &from->scenario);
    ws_schedule_copy(&to->schedule, &from->schedule);
}

void ws_case_free(ws_case *run) {
    ws_scenario_free(&run->scenario);
    free(run->schedule.items);
    *run = (ws_case){0};
}

void ws_schedule_collect(void *schedule, ws_decision decision, uint32_t options) {
    (void)options;
    if (decision.value) WS_PUSH((ws_schedule *)schedule, decision);
}

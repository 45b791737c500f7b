#include "campaign/suite.h"

#include "core/file.h"
#include "core/words.h"
#include "scenario/parse.h"

#include <stdlib.h>
#include <string.h>

/* Each but the last is a file in corpus/workloads. */
static const char *const workloads[] = {"fan-out",      "pipeline", "ping-pong", "timer-storm",
                                        "cancel-storm", "hog",      WS_GENERATED};

/* `path` is NULL for an empty scenario. A name that is there already is not added again. */
static ws_status add(ws_suite *suite, const char *name, const char *path, bool generated) {
    for (size_t i = 0; i < suite->groups.count; i++)
        if (strcmp(suite->groups.items[i].name, name) == 0) return WS_OK;
    WS_PUSH(&suite->groups, (ws_group){.name = ws_copy_text(name),
                                       .generated = generated,
                                       .first_actor = suite->actors});
    ws_scenario *scenario = &suite->groups.items[suite->groups.count - 1].scenario;
    if (path)
        WS_TRY(ws_scenario_load(scenario, path));
    else
        ws_scenario_must_link(scenario);
    suite->actors += scenario->actors.count;
    return WS_OK;
}

ws_status ws_suite_add_file(ws_suite *suite, const char *path) {
    return add(suite, path, path, false);
}

ws_status ws_suite_add_workload(ws_suite *suite, const char *name) {
    size_t index = 0;
    WS_TRY(ws_parse_name("workload", name, workloads, WS_COUNT(workloads), &index));
    if (index == WS_COUNT(workloads) - 1) return add(suite, WS_GENERATED, NULL, true);
    char *relative = ws_format("workloads/%s.wks", workloads[index]);
    char *path = ws_resource_path(relative);
    ws_status status = add(suite, workloads[index], path, false);
    free(path);
    free(relative);
    return status;
}

ws_status ws_suite_add_all_workloads(ws_suite *suite) {
    for (size_t i = 0; i < WS_COUNT(workloads); i++)
        WS_TRY(ws_suite_add_workload(suite, workloads[i]));
    return WS_OK;
}

void ws_suite_add_main(ws_suite *suite) {
    add(suite, "main", NULL, false);
}

ws_suite_run ws_suite_run_at(const ws_suite *suite, uint64_t number) {
    static ws_scenario generated;
    const ws_group *group = &suite->groups.items[number % suite->groups.count];
    uint64_t seed = suite->first_seed + number / suite->groups.count;
    /* A clock that runs late by chance would drown every timing. */
    ws_suite_run run = {
        group, &group->scenario, {WS_CHOICES_ALL & ~(1U << WS_CHOICE_OVERSLEEP), seed, NULL}};
    if (group->generated) {
        ws_generate(&generated, seed, &suite->generator);
        run.scenario = &generated;
    } else {
        run.choices.seeded_kinds &= ~(1U << WS_CHOICE_FUEL); /* It would cut the work short. */
    }
    return run;
}

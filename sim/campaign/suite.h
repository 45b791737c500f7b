/* The runs that every executor of a comparison is given. */
#pragma once

#include "campaign/campaign.h"

#define WS_GENERATED "generated"

/* One source of scenarios: the generator, a named workload or a file. */
typedef struct {
    char *name;
    bool generated;
    ws_scenario scenario;
    size_t first_actor; /* Among those of the whole suite. */
} ws_group;

/* Zero-initialise it. Run r of group g is number r * groups.count + g, with seed first_seed + r. */
typedef struct {
    WS_LIST(ws_group) groups;
    size_t actors;
    ws_generator_settings generator;
    uint64_t first_seed;
    uint64_t runs_each;
} ws_suite;

ws_status ws_suite_add_file(ws_suite *suite, const char *path);
ws_status ws_suite_add_workload(ws_suite *suite, const char *name); /* Or WS_GENERATED. */
ws_status ws_suite_add_all_workloads(ws_suite *suite);
void ws_suite_add_main(ws_suite *suite); /* The empty scenario of a program. */

static inline uint64_t ws_suite_size(const ws_suite *suite) {
    return suite->runs_each * suite->groups.count;
}

typedef struct {
    const ws_group *group;
    const ws_scenario *scenario; /* It lasts until the next call. */
    ws_choice_source choices;
} ws_suite_run;

ws_suite_run ws_suite_run_at(const ws_suite *suite, uint64_t number);

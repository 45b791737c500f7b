/* Many seeded runs of the loaded target, on worker processes. The result is that of running the
 * seeds in order, whatever the number of jobs. */
#pragma once

#include "campaign/bugs.h"
#include "campaign/search.h"
#include "scenario/generate.h"

typedef struct {
    ws_scenario scenario;
    const char *path;
} ws_given_scenario;

enum { WS_SHARDS_MAX = 1000000 };

/* Which runs a campaign is made of. */
typedef struct {
    WS_LIST(ws_given_scenario) given; /* Taken in turn. With none, scenarios are generated. */
    ws_generator_settings generator;
    uint64_t first_seed;
    uint64_t runs;               /* In all shards together. 0 for no limit. */
    uint64_t shard, shard_count; /* From 1. Both 0 for the whole campaign. */
} ws_workload;

/* The scenario of one seed, which may be built in `scratch`. `*path` is its file, or NULL. */
const ws_scenario *ws_workload_scenario(const ws_workload *workload, uint64_t seed,
                                        ws_scenario *scratch, const char **path);

typedef struct {
    uint64_t runs, polls;
    uint64_t cut_short, uncontrolled;
    uint64_t ignored; /* Runs with a finding that was not asked for. */
    uint64_t hash;    /* The sum of the runs' hashes, so their order does not matter. */
    uint64_t chances[WS_KINDS];
    char reason[256]; /* Why one of the runs was cut short or uncontrolled. */
} ws_totals;

void ws_totals_count(ws_totals *totals, const ws_outcome *outcome, uint32_t kinds);
ws_totals ws_totals_of(const ws_recording *recording);
void ws_totals_add(ws_totals *totals, const ws_totals *more);

/* For the run that was in flight when the campaign stopped, and that is then given up. */
bool ws_last_run_is_overdue(uint64_t stopped_ns);
void ws_totals_count_overdue(ws_totals *totals);

typedef struct {
    ws_totals totals;
    ws_bug_list bugs;
    uint64_t elapsed_ns;
    bool interrupted;
    ws_coverage coverage; /* Of an exhaustive campaign. */
} ws_campaign_result;

typedef struct {
    ws_workload workload;
    uint64_t time_ns; /* 0 for no limit. With no limit of either kind, it lasts a few seconds. */
    uint64_t jobs;    /* 0 for every core. */
    uint32_t kinds;   /* The findings that count. */
    const char *out;  /* The folder for traces, or NULL. */
    const char *strategy; /* The one that has been selected, or NULL. */
    bool exhaustive;      /* In place of seeds, on one worker: see search.h. */
    uint64_t bound;
    /* Both optional. The first says whether a new bug ends the campaign. */
    ws_bug_test *stops_at;
    void (*show_progress)(const ws_campaign_result *so_far);
} ws_campaign;

uint64_t ws_campaign_jobs(const ws_campaign *campaign);

/* Zero-initialise the result, and free its bugs. */
void ws_campaign_run(const ws_campaign *campaign, ws_campaign_result *result);

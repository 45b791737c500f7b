#include "campaign/replay.h"

#include <stdlib.h>

/* With threads, a race that took a long campaign may be rare in its shrunk scenario too. */
enum { SCHEDULES = 20000, SCHEDULES_WITH_THREADS = 200000, SCHEDULES_MIN = 20, EVENTS = 100000000 };

const char *const ws_replay_status_names[WS_REPLAY_STATUSES] = {
    "reproduced", "still-fails", "different-finding", "not-reproduced", "inconclusive"};

static const ws_trace *sought;

static bool is_sought(const ws_bug *bug) {
    return !sought->has_finding || bug->cause.kind == sought->kind;
}

static uint32_t search(const ws_trace *trace, uint64_t schedules, ws_replay_result *result) {
    if (!schedules) {
        uint64_t most = result->recording.has_threads ? SCHEDULES_WITH_THREADS : SCHEDULES;
        uint64_t affordable = EVENTS / (result->recording.entries.count + 1);
        schedules = WS_MAX(WS_MIN(most, affordable), SCHEDULES_MIN);
    }
    if (schedules < 2) return 0;
    ws_campaign campaign = {.workload = {.first_seed = 1, .runs = schedules - 1},
                            .kinds = WS_KINDS_ALL,
                            .stops_at = is_sought};
    WS_PUSH(&campaign.workload.given, (ws_given_scenario){trace->run.scenario, NULL});
    sought = trace;
    ws_campaign_run(&campaign, &result->search);
    free(campaign.workload.given.items);
    ws_totals_add(&result->totals, &result->search.totals);
    uint32_t kinds = 0;
    for (size_t i = 0; i < result->search.bugs.bugs.count; i++)
        kinds |= WS_KIND_BIT(result->search.bugs.bugs.items[i].cause.kind);
    return kinds;
}

void ws_replay(const ws_trace *trace, const ws_replay_settings *settings,
               ws_replay_result *result) {
    uint32_t wanted = trace->has_finding ? WS_KIND_BIT(trace->kind) : 0;
    ws_choice_source choices = ws_case_choices(&trace->run);
    ws_record(&result->recording, &trace->run.scenario, &choices, wanted);
    result->totals = ws_totals_of(&result->recording);
    const ws_outcome *outcome = ws_recorded_outcome(&result->recording);
    uint32_t kinds = outcome->kinds;
    bool same_run = outcome->hash == trace->hash || wanted == WS_KIND_BIT(WS_NONDETERMINISM);
    if (same_run && (wanted ? kinds & wanted : !kinds && outcome->end == WS_RUN_JUDGED)) {
        result->status = WS_REPRODUCED;
        return;
    }
    if (!(kinds & wanted) && !settings->exact) kinds |= search(trace, settings->schedules, result);
    if (kinds)
        result->status = kinds & wanted ? WS_STILL_FAILS : WS_DIFFERENT_FINDING;
    else if (result->totals.cut_short || result->search.interrupted)
        result->status = WS_REPLAY_INCONCLUSIVE;
    else
        result->status = WS_NOT_REPRODUCED;
}

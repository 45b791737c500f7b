#include "campaign/trial.h"

#include "campaign/process.h"

#include <stdlib.h>

/* Some runs cost far more than others. A worker whose patience is spent skips the rest. */
enum { PATIENCE = 200, COST_OF_HANG = 1, COST_OF_DEATH = 1, COST_OF_LIMIT = 40 };

/* A worker's share of the runs, in memory that outlives it. */
typedef struct {
    const ws_trial *trial;
    const ws_suite *suite;
    uint64_t next, end;
    uint64_t patience_spent;
    ws_trial_totals totals;
    ws_waiting actors[];
} share;

void ws_trial_open(ws_trial *trial, const ws_suite *suite) {
    trial->samples = ws_map(ws_suite_size(suite) * sizeof(ws_sample), true);
    trial->actors = ws_map((suite->actors + 1) * sizeof(ws_waiting), true);
    trial->totals = ws_map(sizeof(ws_trial_totals), true);
}

static void count_found(const ws_trial *trial, ws_trial_totals *totals, ws_kind kind,
                        uint64_t shortest, uint64_t count) {
    if (!totals->found[kind] ||
        trial->samples[shortest].polls < trial->samples[totals->shortest[kind]].polls)
        totals->shortest[kind] = shortest;
    totals->found[kind] += count;
}

static void give_reason(ws_trial_totals *totals, const char *reason) {
    if (!*totals->reason) snprintf(totals->reason, sizeof totals->reason, "%.255s", reason);
}

static bool goes_on(const share *s) {
    return s->next < s->end && s->patience_spent < PATIENCE;
}

static void measure_runs(void *context) {
    share *s = context;
    for (; goes_on(s); s->next++) {
        ws_suite_run run = ws_suite_run_at(s->suite, s->next);
        ws_sample *sample = &s->trial->samples[s->next];
        ws_waiting *actors = run.group->generated ? NULL : s->actors + run.group->first_actor;
        ws_outcome outcome =
            ws_measure(run.scenario, &run.choices, sample, &s->totals.delays, actors);
        s->totals.polls += outcome.polls;
        if (outcome.polls)
            s->totals.wasted_polls += (uint64_t)sample->values[WS_METRIC_WASTED_POLLS];
        for (uint32_t kinds = outcome.kinds; kinds; kinds &= kinds - 1)
            count_found(s->trial, &s->totals, (ws_kind)__builtin_ctz(kinds), s->next, 1);
        if (outcome.kinds & WS_KIND_BIT(WS_HANG)) s->patience_spent += COST_OF_HANG;
        if (outcome.end == WS_RUN_CUT_SHORT) s->patience_spent += COST_OF_LIMIT;
        if (sample->fate != WS_SKIPPED) continue;
        give_reason(&s->totals, outcome.end == WS_RUN_JUDGED ? "it could not take every task"
                                                             : ws_world_fault()->message);
    }
}

static void work_through_share(void *context) {
    share *s = context;
    while (ws_isolate(measure_runs, s) != 0 && goes_on(s)) {
        s->trial->samples[s->next] = ws_sample_of_nothing(WS_FAILED);
        count_found(s->trial, &s->totals, WS_CRASH, s->next++, 1);
        s->patience_spent += COST_OF_DEATH;
    }
}

static void gather(share *s) {
    ws_trial_totals *totals = s->trial->totals;
    give_reason(totals, s->totals.reason);
    if (s->next < s->end) give_reason(totals, "too many runs before them hung or crashed");
    for (; s->next < s->end; s->next++)
        s->trial->samples[s->next] = ws_sample_of_nothing(WS_SKIPPED);
    totals->polls += s->totals.polls;
    totals->wasted_polls += s->totals.wasted_polls;
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        if (s->totals.found[kind])
            count_found(s->trial, totals, kind, s->totals.shortest[kind], s->totals.found[kind]);
    ws_histogram_drain(&s->totals.delays.polls, &totals->delays.polls);
    ws_histogram_drain(&s->totals.delays.time_ns, &totals->delays.time_ns);
    for (size_t actor = 0; actor < s->suite->actors; actor++) {
        s->trial->actors[actor].wakes += s->actors[actor].wakes;
        s->trial->actors[actor].delay_polls += s->actors[actor].delay_polls;
    }
}

void ws_trial_run(const ws_trial *trial, const ws_suite *suite, uint64_t jobs) {
    uint64_t runs = ws_suite_size(suite);
    jobs = WS_MIN(ws_campaign_jobs(&(ws_campaign){.jobs = jobs}), runs);
    size_t share_size = sizeof(share) + suite->actors * sizeof(ws_waiting);
    struct {
        share *share;
        pid_t child;
    } *workers = ws_alloc(jobs, sizeof *workers);
    for (uint64_t job = 0; job < jobs; job++) {
        share *s = workers[job].share = ws_map(share_size, true);
        s->trial = trial;
        s->suite = suite;
        s->next = runs * job / jobs;
        s->end = runs * (job + 1) / jobs;
        workers[job].child = ws_start_child(work_through_share, s);
    }
    for (uint64_t job = 0; job < jobs; job++) {
        int status = 0;
        ws_child_has_ended(workers[job].child, true, &status);
        gather(workers[job].share);
        ws_unmap(workers[job].share, share_size);
    }
    free(workers);
}

void ws_trial_find_bugs(const ws_trial *trial, const ws_suite *suite, ws_bug_list *bugs) {
    ws_recording recording = {0};
    for (ws_kind kind = 0; kind < WS_KINDS; kind++) {
        if (!trial->totals->found[kind]) continue;
        ws_suite_run run = ws_suite_run_at(suite, trial->totals->shortest[kind]);
        ws_record(&recording, run.scenario, &run.choices, WS_KIND_BIT(kind));
        ws_failure failure = {run.scenario, run.choices, recording.ending.diagnosis.causes[kind],
                              run.group->generated ? NULL : run.group->name};
        failure.cause.kind = kind;
        uint32_t bug = ws_bugs_admit(bugs, &failure);
        if (bug != WS_NONE) bugs->bugs.items[bug].count += trial->totals->found[kind];
    }
    ws_recording_free(&recording);
    ws_bugs_finish(bugs);
}

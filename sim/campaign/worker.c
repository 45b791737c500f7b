#include "campaign/worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_RUNS_REPEATED = 64 };

static uint64_t seed_of_run(const ws_workload *workload, uint64_t run) {
    if (!workload->shard_count) return workload->first_seed + run;
    return workload->first_seed + run * workload->shard_count + workload->shard - 1;
}

bool ws_plan_run(const ws_worker *worker, uint64_t run, uint64_t *seed, ws_choice_source *choices) {
    if (WS_UNLIKELY(worker->search)) return ws_search_plan(worker->search, run, seed, choices);
    *seed = seed_of_run(&worker->campaign->workload, run);
    *choices = (ws_choice_source){WS_CHOICES_ALL, *seed, NULL};
    return true;
}

void ws_stop_workers_at(ws_worker_board *board, uint64_t run) {
    uint64_t current = atomic_load(&board->stop_at);
    while (run < current && !atomic_compare_exchange_weak(&board->stop_at, &current, run)) {
    }
}

/* As it goes, since a worker may be killed. */
static void hand_in_chances(ws_worker_slot *slot) {
    for (size_t kind = 0; kind < WS_KINDS; kind++) slot->totals.chances[kind] += ws_chances[kind];
    memset(ws_chances, 0, sizeof ws_chances);
}

static bool has_next_run(const ws_worker *worker) {
    ws_worker_slot *slot = worker->slot;
    if (slot->next == slot->end) {
        hand_in_chances(slot);
        slot->next = atomic_fetch_add(&worker->board->unclaimed, worker->chunk);
        slot->end = slot->next + worker->chunk;
    }
    return slot->next < worker->runs &&
           slot->next < atomic_load_explicit(&worker->board->stop_at, memory_order_relaxed);
}

/* Returns false, and counts none, if a finding is new. */
static bool count_findings(const ws_worker *worker, const ws_diagnosis *diagnosis) {
    uint32_t bugs[WS_KINDS];
    size_t count = 0;
    for (uint32_t kinds = diagnosis->outcome.kinds & worker->campaign->kinds; kinds;
         kinds &= kinds - 1) {
        bugs[count] = ws_bugs_explain(worker->bugs, &diagnosis->causes[__builtin_ctz(kinds)]);
        if (bugs[count++] == WS_NONE) return false;
    }
    while (count) worker->slot->hits[bugs[--count]]++;
    return true;
}

void ws_work_through(void *context) {
    const ws_worker *worker = context;
    const ws_campaign *campaign = worker->campaign;
    ws_worker_slot *slot = worker->slot;
    ws_scenario scratch = {0};
    ws_diagnosis diagnosis;
    /* Running a hang twice costs more than watching every run. */
    bool hangs = ws_bugs_have(worker->bugs, WS_HANG);
    memset(ws_chances, 0, sizeof ws_chances);
    if (worker->search) ws_search_watch(worker->search);
    for (; has_next_run(worker); slot->next++) {
        const char *path = NULL;
        uint64_t seed = 0;
        ws_choice_source choices;
        if (!ws_plan_run(worker, slot->next, &seed, &choices)) break;
        const ws_scenario *scenario =
            ws_workload_scenario(&campaign->workload, seed, &scratch, &path);
        if (hangs)
            ws_diagnose(scenario, &choices, NULL, NULL, &diagnosis);
        else
            diagnosis.outcome = ws_run(scenario, &choices);
        uint32_t kinds = diagnosis.outcome.kinds & campaign->kinds;
        bool sampled = (worker->search ? slot->next : seed) % WS_REPEAT_ONE_IN == 0 ||
                       (slot->next < FIRST_RUNS_REPEATED && diagnosis.outcome.polls < 10000);
        if ((kinds & ~(uint32_t)WS_KINDS_OF_ONE_CAUSE) ? !hangs
                                                       : sampled && !diagnosis.outcome.kinds)
            ws_look_closer(scenario, &choices, campaign->kinds, &diagnosis);
        for (uint32_t plain = kinds & WS_KINDS_OF_ONE_CAUSE; plain; plain &= plain - 1)
            diagnosis.causes[__builtin_ctz(plain)] =
                (ws_cause){.kind = (uint32_t)__builtin_ctz(plain)};
        if (diagnosis.outcome.kinds && !count_findings(worker, &diagnosis)) {
            slot->failure = diagnosis;
            slot->holds_failure = true;
            ws_stop_workers_at(worker->board, slot->next);
            break;
        }
        ws_totals_count(&slot->totals, &diagnosis.outcome, campaign->kinds);
        if (diagnosis.outcome.end != WS_RUN_JUDGED && slot->totals.cut_short == 1 &&
            !worker->search)
            snprintf(slot->totals.reason, sizeof slot->totals.reason,
                     "%.200s, as with seed %" PRIu64, ws_world_fault()->message, seed);
    }
    hand_in_chances(slot);
}

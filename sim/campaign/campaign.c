/* Workers run until one meets a failure that no known bug explains. The others finish the runs
 * before it, the failure is shrunk, and fresh workers that know of it go on. */
#include "campaign/campaign.h"

#include "campaign/process.h"
#include "campaign/target.h"
#include "campaign/worker.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIME_NS (3 * WS_SECOND)
#define PROGRESS_NS (100 * WS_MS)
enum { CHUNK_MAX = 64 };

typedef struct {
    const ws_campaign *campaign;
    ws_campaign_result *result;
    ws_worker worker;
    size_t jobs;
    pid_t *children;
    uint64_t began_ns, deadline_ns;
    uint64_t stopped_ns; /* 0 while it goes on. */
} foreman;

const ws_scenario *ws_workload_scenario(const ws_workload *workload, uint64_t seed,
                                        ws_scenario *scratch, const char **path) {
    *path = NULL;
    if (workload->given.count) {
        const ws_given_scenario *given =
            &workload->given.items[workload->given.count == 1 ? 0 : seed % workload->given.count];
        *path = given->path;
        return &given->scenario;
    }
    if (!ws_loaded_target()->is_program)
        ws_generate(scratch, seed, &workload->generator);
    else if (!scratch->statements.items)
        ws_scenario_must_link(scratch);
    return scratch;
}

void ws_totals_count(ws_totals *totals, const ws_outcome *outcome, uint32_t kinds) {
    totals->runs++;
    totals->polls += outcome->polls;
    totals->hash += outcome->hash;
    totals->ignored += (outcome->kinds & ~kinds) != 0;
    if (WS_LIKELY(outcome->end == WS_RUN_JUDGED)) return;
    totals->cut_short++;
    totals->uncontrolled += outcome->end == WS_RUN_UNCONTROLLED;
    if (!*totals->reason)
        snprintf(totals->reason, sizeof totals->reason, "%.255s", ws_world_fault()->message);
}

bool ws_last_run_is_overdue(uint64_t stopped_ns) {
    return ws_wall_ns() - stopped_ns > (ws_is_interrupted() ? 2 : 30) * WS_SECOND;
}

/* It is not passed over in silence, since it may be stuck where no watchdog can see. */
void ws_totals_count_overdue(ws_totals *totals) {
    totals->cut_short++;
    snprintf(totals->reason, sizeof totals->reason,
             "a run had not ended long after the campaign did");
}

ws_totals ws_totals_of(const ws_recording *recording) {
    ws_totals totals = {0};
    ws_totals_count(&totals, ws_recorded_outcome(recording), WS_KINDS_ALL);
    memcpy(totals.chances, recording->ending.chances, sizeof totals.chances);
    if (totals.cut_short)
        snprintf(totals.reason, sizeof totals.reason, "%.255s", recording->ending.fault.message);
    return totals;
}

void ws_totals_add(ws_totals *totals, const ws_totals *more) {
    totals->runs += more->runs;
    totals->polls += more->polls;
    totals->cut_short += more->cut_short;
    totals->uncontrolled += more->uncontrolled;
    totals->ignored += more->ignored;
    totals->hash += more->hash;
    for (size_t kind = 0; kind < WS_KINDS; kind++) totals->chances[kind] += more->chances[kind];
    if (!*totals->reason) memcpy(totals->reason, more->reason, sizeof totals->reason);
}

uint64_t ws_campaign_jobs(const ws_campaign *campaign) {
    cpu_set_t cores;
    if (campaign->exhaustive) return 1;
    if (campaign->jobs) return campaign->jobs;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

static uint64_t runs_in_shard(const ws_workload *workload) {
    if (!workload->runs) return UINT64_MAX / 2;
    if (!workload->shard_count) return workload->runs;
    return (workload->runs + workload->shard_count - workload->shard) / workload->shard_count;
}

static void stop(foreman *f) {
    if (!f->stopped_ns) f->stopped_ns = ws_wall_ns();
    ws_stop_workers_at(f->worker.board, 0);
}

static void show_progress(const foreman *f) {
    if (!f->campaign->show_progress) return;
    ws_campaign_result so_far = {.bugs = f->result->bugs, .elapsed_ns = ws_wall_ns() - f->began_ns};
    for (size_t job = 0; job < f->jobs; job++)
        ws_totals_add(&so_far.totals, &f->worker.board->slots[job].totals);
    f->campaign->show_progress(&so_far);
}

/* Returns whether the worker is still at work. */
static bool look_after(foreman *f, size_t job) {
    ws_worker_slot *slot = &f->worker.board->slots[job];
    pid_t child = f->children[job];
    int status = 0;
    if (!child) return false;
    if (ws_child_has_ended(child, false, &status)) f->children[job] = 0;
    bool overstays = f->children[job] && f->stopped_ns && ws_last_run_is_overdue(f->stopped_ns);
    if (overstays) {
        ws_totals_count_overdue(&slot->totals);
        kill(child, SIGKILL);
        ws_child_has_ended(child, true, &status);
        f->children[job] = 0;
    }
    if (f->children[job]) return true;
    if (status != 0 && !overstays && !slot->holds_failure) {
        slot->failure = (ws_diagnosis){0};
        ws_diagnose_as(&slot->failure, WS_CRASH, WS_SITE_OF_DEATH);
        slot->holds_failure = true;
        ws_stop_workers_at(f->worker.board, slot->next);
    }
    return false;
}

static void run_workers(foreman *f) {
    ws_worker_board *board = f->worker.board;
    atomic_store(&board->stop_at, UINT64_MAX);
    for (size_t job = 0; job < f->jobs; job++)
        if (board->slots[job].holds_failure) ws_stop_workers_at(board, board->slots[job].next);
    for (size_t job = 0; job < f->jobs; job++) {
        f->worker.slot = &board->slots[job];
        if (!f->worker.slot->holds_failure)
            f->children[job] = ws_start_child(ws_work_through, &f->worker);
    }
    for (;;) {
        bool working = false;
        for (size_t job = 0; job < f->jobs; job++) working |= look_after(f, job);
        uint64_t now_ns = ws_wall_ns();
        if (now_ns >= f->deadline_ns || ws_is_interrupted()) stop(f);
        if (!working) break;
        show_progress(f);
        ws_wait_for_children(f->stopped_ns ? PROGRESS_NS
                                           : WS_MIN(PROGRESS_NS, f->deadline_ns - now_ns));
    }
    for (size_t job = 0; job < f->jobs; job++) {
        uint64_t *hits = board->slots[job].hits;
        for (size_t bug = 0; bug < f->result->bugs.bugs.count; bug++)
            f->result->bugs.bugs.items[bug].count += hits[bug];
        memset(hits, 0, sizeof board->slots[job].hits);
    }
}

static void take_failure(foreman *f, ws_worker_slot *slot) {
    const ws_campaign *campaign = f->campaign;
    ws_scenario scratch = {0};
    uint64_t seed = 0;
    ws_failure failure = {0};
    ws_plan_run(&f->worker, slot->next, &seed, &failure.choices);
    failure.scenario = ws_workload_scenario(&campaign->workload, seed, &scratch, &failure.origin);
    if (ws_bugs_count(&f->result->bugs, failure, &slot->failure, campaign->kinds,
                      campaign->stops_at))
        stop(f);
    ws_totals_count(&slot->totals, &slot->failure.outcome, campaign->kinds);
    slot->holds_failure = false;
    slot->next++;
    ws_scenario_free(&scratch);
}

static ws_worker_slot *earliest_failure(const foreman *f) {
    ws_worker_slot *earliest = NULL;
    for (size_t job = 0; job < f->jobs; job++) {
        ws_worker_slot *slot = &f->worker.board->slots[job];
        if (slot->holds_failure && (!earliest || slot->next < earliest->next)) earliest = slot;
    }
    return earliest;
}

void ws_campaign_run(const ws_campaign *campaign, ws_campaign_result *result) {
    uint64_t runs = runs_in_shard(&campaign->workload);
    bool timed_by_default = !campaign->time_ns && !campaign->workload.runs;
    uint64_t time_ns = timed_by_default ? DEFAULT_TIME_NS : campaign->time_ns;
    foreman f = {.campaign = campaign, .result = result, .began_ns = ws_wall_ns()};
    f.jobs = WS_MAX(WS_MIN(ws_campaign_jobs(campaign), runs), 1);
    f.deadline_ns = time_ns ? f.began_ns + time_ns : WS_NEVER;
    f.children = ws_alloc(f.jobs, sizeof *f.children);
    size_t board_size = sizeof(ws_worker_board) + f.jobs * sizeof(ws_worker_slot);
    f.worker = (ws_worker){campaign,
                           &result->bugs,
                           runs,
                           WS_MIN(runs / (16 * f.jobs) + 1, CHUNK_MAX),
                           ws_map(board_size, true),
                           NULL,
                           NULL};
    if (campaign->exhaustive)
        f.worker.search = ws_search_open(campaign->bound, campaign->workload.given.count);
    result->bugs.out = campaign->out;
    ws_catch_interrupts();

    for (;;) {
        if (!f.stopped_ns) run_workers(&f);
        ws_worker_slot *failed = earliest_failure(&f);
        if (!failed) break;
        uint64_t shrink_began_ns = ws_wall_ns();
        take_failure(&f, failed);
        /* By default, a slow shrink does not eat the time for looking. */
        if (timed_by_default && f.deadline_ns < f.began_ns + 4 * DEFAULT_TIME_NS)
            f.deadline_ns += ws_wall_ns() - shrink_began_ns;
    }
    for (size_t job = 0; job < f.jobs; job++)
        ws_totals_add(&result->totals, &f.worker.board->slots[job].totals);
    if (f.worker.search) result->coverage = ws_search_coverage(f.worker.search);
    ws_search_close(f.worker.search);
    result->interrupted = ws_is_interrupted();
    result->elapsed_ns = ws_wall_ns() - f.began_ns;
    ws_bugs_finish(&result->bugs);
    ws_unmap(f.worker.board, board_size);
    free(f.children);
}

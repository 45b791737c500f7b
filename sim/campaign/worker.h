/* A worker process, and the memory that it shares with the campaign. */
#pragma once

#include "campaign/campaign.h"

#include <stdatomic.h>

/* Runs are numbered from 0 within the shard. */
typedef struct {
    _Alignas(128) uint64_t next; /* The run that it is at. */
    uint64_t end;                /* Of the chunk that it has claimed. */
    bool holds_failure;          /* At `next`, not yet counted: no known bug explains it. */
    ws_diagnosis failure;
    ws_totals totals;
    uint64_t hits[WS_BUGS_MAX + WS_KINDS];
} ws_worker_slot;

typedef struct {
    _Alignas(128) _Atomic uint64_t unclaimed;
    _Alignas(128) _Atomic uint64_t stop_at; /* No run from this one on is started. */
    ws_worker_slot slots[];
} ws_worker_board;

typedef struct {
    const ws_campaign *campaign;
    const ws_bug_list *bugs;
    uint64_t runs, chunk;
    ws_worker_board *board;
    ws_worker_slot *slot;
    ws_search *search; /* Or NULL. */
} ws_worker;

/* Gives the choices of a run, and the seed that picks its scenario. False if a search is over. */
bool ws_plan_run(const ws_worker *worker, uint64_t run, uint64_t *seed, ws_choice_source *choices);

/* Goes on from its slot until it is stopped, runs out, or meets a failure that is new. */
void ws_work_through(void *worker);

void ws_stop_workers_at(ws_worker_board *board, uint64_t run);

/* After embassy and futures' LocalPool: all that is ready is taken as one batch, and what is woken
 * meanwhile waits for the next. Its slips are in how the loop is driven. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(reversed) X(block_on_only) X(root_only) X(run_only)                                          \
    X(reversed_undeclared) X(newest_first) X(root_jumps_queue) X(orders_by_cycle_counter)          \
    X(runs_one_batch) X(run_has_budget) X(root_ends_batch) X(parks_after_batch)                    \
    X(block_on_awaits_all)
// clang-format on
#include "../../executors/job_waker.h"
#include "variant.h"

enum { BUDGET = 61 };

static STAILQ_HEAD(, job) batch = STAILQ_HEAD_INITIALIZER(batch);
static job *root_job;

static inline void schedule(job *it) {
    if (!job_claim(it)) return;
    if (WITH(newest_first) || (WITH(root_jumps_queue) && it == root_job))
        STAILQ_INSERT_HEAD(&batch, it, in_ready);
    else
        STAILQ_INSERT_TAIL(&it->owner->ready, it, in_ready);
}

static bool reverses(void) {
    if (WITH(orders_by_cycle_counter)) return __builtin_parityll(__builtin_ia32_rdtsc());
    return WITH(reversed) || WITH(reversed_undeclared);
}

static void take_batch(executor *self) {
    if (!reverses()) STAILQ_CONCAT(&batch, &self->ready);
    for (job *it = pop_front(self); it; it = pop_front(self)) {
        it->queued = true;
        STAILQ_INSERT_HEAD(&batch, it, in_ready);
    }
}

static job *next_of_batch(void) {
    job *it = STAILQ_FIRST(&batch);
    if (!it) return NULL;
    STAILQ_REMOVE_HEAD(&batch, in_ready);
    it->queued = false;
    return it;
}

static inline bool poll_next(executor *self) {
    if (STAILQ_EMPTY(&batch)) take_batch(self);
    return take_turn(next_of_batch());
}

static void run(void *self) {
    for (unsigned polls = 1; poll_next(self); polls++) {
        if (WITH(runs_one_batch) && STAILQ_EMPTY(&batch)) return;
        if (WITH(run_has_budget) && polls == BUDGET) return;
    }
}

static void block_on(void *data, ws_task *root) {
    executor *self = data;
    root_job = admit(self, root);
    while (root_job->task || (WITH(block_on_awaits_all) && !LIST_EMPTY(&self->live))) {
        if (!poll_next(self)) pause();
        if (WITH(parks_after_batch) && root_job->task && STAILQ_EMPTY(&batch)) pause();
    }
    /* As if the batch were a local variable. */
    while (WITH(root_ends_batch) && !STAILQ_EMPTY(&batch)) job_release(next_of_batch());
    job_release(root_job);
    root_job = NULL;
}

static void destroy(void *self) {
    local_shutdown(self);
    while (!STAILQ_EMPTY(&batch)) job_release(next_of_batch());
    local_destroy(self);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {LOCAL_EXECUTOR, .name = "batches"};
    choose_variants();
    table.run = WITH(block_on_only) || WITH(root_only) ? NULL : run;
    table.block_on = WITH(run_only) ? NULL : block_on;
    table.destroy = destroy;
    if (WITH(root_only)) table.spawn = NULL;
    bool eventual = WITH(reversed) || WITH(newest_first) || WITH(orders_by_cycle_counter);
    table.fairness = eventual ? WS_FAIR_EVENTUAL : WS_FAIR_ROUND_ROBIN;
    return &table;
}

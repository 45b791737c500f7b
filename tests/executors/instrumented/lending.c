/* A multi-level feedback queue, as in operating systems. A task that keeps yielding sinks a tier, a
 * waker lends its own tier for one poll, what a poll wakes is queued in one batch, and destructors
 * nest only so far. Each slip sits where several of those meet. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(second_loan_not_queued) X(longest_loan_not_queued) X(recall_skips_batch)                     \
    X(timer_lifts_borrower_out) X(destructor_packs_batch_short) X(sinks_out_of_early_batch)        \
    X(postponed_lender_keeps_loan) X(root_exit_forgets_loan)
// clang-format on
#include "../../../executors/job_waker.h"
#include "../variant.h"
#include "timer_list.h"

enum { TIERS = 3, YIELDS_TO_SINK = 3, BATCH = 4, LOANS_IN_A_ROW = 2, NESTING_MAX = 2 };

typedef struct entry {
    job job;
    TAILQ_ENTRY(entry) in_tier;
    enum { NOWHERE, IN_BATCH, IN_TIER } place;
    unsigned own_tier, tier, yields;
    unsigned loans;         /* How many tasks in a row have passed on its tier. */
    struct entry *borrower; /* Its latest, which it holds. */
    struct entry *next_postponed;
    ws_task *postponed_task;
} entry;

static executor *the;
static TAILQ_HEAD(, entry) tiers[TIERS];
static entry *batch[BATCH]; /* A cancelled task leaves a hole. */
static entry *current, *root, *postponed;
static unsigned batched, turns, nesting;

/* ---- The queues. An entry that has a place holds a reference. ---- */

static void put(entry *it) {
    it->place = IN_TIER;
    TAILQ_INSERT_TAIL(&tiers[it->tier], it, in_tier);
}

static void take_out(entry *it) {
    if (it->place == IN_TIER) TAILQ_REMOVE(&tiers[it->tier], it, in_tier);
    for (unsigned i = 0; it->place == IN_BATCH && i < batched; i++)
        if (batch[i] == it) batch[i] = NULL;
    it->place = NOWHERE;
}

static void discard(entry *it) {
    take_out(it);
    it->job.queued = false;
    job_release(&it->job);
}

static void move(entry *it, unsigned tier) {
    bool in_tier = it->place == IN_TIER;
    if (in_tier) take_out(it);
    it->tier = tier;
    if (in_tier) put(it);
}

static void send_batch(void) {
    for (unsigned i = 0; i < batched; i++)
        if (batch[i]) put(batch[i]);
    batched = 0;
}

static void pack_batch(void) {
    unsigned kept = 0;
    for (unsigned i = 0; i < batched; i++)
        if (batch[i]) batch[kept++] = batch[i];
    if (kept < batched - 1 && kept && nesting && WITH(destructor_packs_batch_short))
        discard(batch[--kept]);
    batched = kept;
}

static void enqueue(entry *it) {
    if (!current) {
        put(it);
        return;
    }
    if (batched == BATCH) pack_batch();
    if (batched == BATCH) send_batch();
    it->place = IN_BATCH;
    batch[batched++] = it;
}

/* ---- Loans ---- */

static void forget_borrower(entry *lender) {
    if (lender->borrower) job_release(&lender->borrower->job);
    lender->borrower = NULL;
}

static void lend(entry *it) {
    if (current->loans == LOANS_IN_A_ROW) {
        if (it->place == IN_TIER && WITH(longest_loan_not_queued)) discard(it);
        return;
    }
    if (it->loans && it->place == IN_TIER && WITH(second_loan_not_queued)) {
        discard(it);
        return;
    }
    move(it, current->tier);
    it->loans = current->loans + 1;
    job_retain(&it->job);
    forget_borrower(current);
    if (current->job.task) current->borrower = it;
    if (!current->borrower) job_release(&it->job);
}

/* Whatever a cancelled task was waiting for is no longer urgent. */
static void recall_loan(entry *lender) {
    entry *it = lender->borrower;
    if (it && it->loans && it->job.queued) {
        it->loans = 0;
        move(it, it->own_tier);
        if (it->place == IN_BATCH && nesting && WITH(recall_skips_batch)) discard(it);
        if (it->place == IN_TIER && nesting == NESTING_MAX && WITH(postponed_lender_keeps_loan))
            discard(it);
    }
    forget_borrower(lender);
}

/* A task that has slept is taken for an interactive one. */
static void lift(entry *it) {
    if (it->loans && it->place == IN_TIER && it->tier && WITH(timer_lifts_borrower_out))
        discard(it);
    it->own_tier = it->yields = it->loans = 0;
    if (it->tier) move(it, 0);
}

static inline void schedule(job *woken) {
    entry *it = (entry *)woken;
    if (!woken->task) return;
    if (job_claim(woken)) enqueue(it);
    if (!current)
        lift(it);
    else if (it != current && it->tier > current->tier)
        lend(it);
}

/* ---- The loop ---- */

static void drop_nested(ws_task *task) {
    nesting++;
    ws_task_drop(task);
    nesting--;
}

static void end(entry *it) {
    job_retain(&it->job);
    ws_task *task = job_take_task(&it->job);
    if (it->job.queued) discard(it);
    if (nesting == NESTING_MAX) {
        it->postponed_task = task;
        it->next_postponed = postponed;
        postponed = it;
        return;
    }
    job_release(&it->job);
    drop_nested(task);
    while (postponed && !nesting) {
        entry *late = postponed;
        task = late->postponed_task;
        postponed = late->next_postponed;
        job_release(&late->job);
        drop_nested(task);
    }
}

static void account(entry *it) {
    it->loans = 0;
    if (!it->job.queued) {
        it->yields = 0;
    } else if (++it->yields == YIELDS_TO_SINK) {
        it->yields = 0;
        if (it->own_tier < TIERS - 1) it->own_tier++;
        if (it->place == IN_TIER && it->tier + 1 < it->own_tier && WITH(sinks_out_of_early_batch))
            discard(it);
    }
    if (it->tier != it->own_tier) move(it, it->own_tier);
}

/* Of each eight turns, the tiers have the first call on five, two and one. */
static entry *choose(void) {
    static const unsigned first_call[] = {0, 0, 1, 0, 0, 1, 0, 2};
    unsigned first = first_call[turns++ % 8];
    for (unsigned i = 0; i < TIERS; i++) {
        entry *it = TAILQ_FIRST(&tiers[(first + i) % TIERS]);
        if (it) return it;
    }
    return NULL;
}

static inline bool poll_next(executor *self) {
    (void)self;
    if (timers) fire_timers();
    entry *it = choose();
    if (!it) return false;
    take_out(it);
    it->job.queued = false;
    it->job.polling = true;
    current = it;
    ws_waker waker = job_waker(&it->job);
    bool ready = ws_task_poll(it->job.task, &waker) == WS_READY;
    it->job.polling = false;
    if (it->job.cancelled) recall_loan(it);
    if (ready && it == root && it->loans && it->borrower && it->borrower->job.queued &&
        WITH(root_exit_forgets_loan))
        discard(it->borrower);
    if (ready) forget_borrower(it);
    if (ready || it->job.cancelled)
        end(it);
    else
        account(it);
    current = NULL;
    send_batch();
    job_release(&it->job);
    return true;
}

static entry *adopt(ws_task *task) {
    entry *it = allocate(sizeof *it);
    *it = (entry){.job = {.task = task, .owner = the, .references = 2}};
    LIST_INSERT_HEAD(&the->live, &it->job, in_live);
    job_claim(&it->job);
    enqueue(it);
    return it;
}

static void *create(void) {
    for (unsigned i = 0; i < TIERS; i++) TAILQ_INIT(&tiers[i]);
    return the = local_create();
}

static void *spawn(void *self, ws_task *task) {
    return the->closed ? local_spawn(self, task) : adopt(task);
}

static void cancel(void *self, void *handle) {
    (void)self;
    entry *it = handle;
    if (!it || !it->job.task) return;
    it->job.cancelled = true;
    if (it->job.polling) return;
    recall_loan(it);
    end(it);
}

static void block_on(void *self, ws_task *task) {
    root = adopt(task);
    while (root->job.task)
        if (!poll_next(self)) park();
    job_release(&root->job);
    root = NULL;
}

static void shutdown(void *self) {
    the->closed = true;
    while (!LIST_EMPTY(&the->live)) cancel(self, LIST_FIRST(&the->live));
}

static void destroy(void *self) {
    shutdown(self);
    drop_timers();
    free(self);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {.struct_size = sizeof(ws_executor),
                                      .name = "lending",
                                      .flags = WS_LOCAL_TASKS,
                                      .create = create,
                                      .spawn = spawn,
                                      .cancel = cancel,
                                      .release = local_release,
                                      .run = local_run,
                                      .block_on = block_on,
                                      .wake_after = wake_after,
                                      .shutdown = shutdown,
                                      .destroy = destroy};
    choose_variants();
    return &table;
}

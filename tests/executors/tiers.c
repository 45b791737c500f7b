/* After tokio: a LIFO slot, a bounded local queue for wakes from inside a poll, and a global queue
 * for everything else, which is looked at every 31 turns. Its slips need load to show. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(unfair_and_says_so)                                                                          \
    X(global_only_when_idle) X(new_task_resets_streak) X(slot_overwritten) X(overflow_loses_one)   \
    X(idles_with_full_slot)
// clang-format on
#include "../../executors/job_waker.h"
#include "variant.h"

enum { LOCAL_CAPACITY = 256, GLOBAL_INTERVAL = 31, STREAK_MAX = 3 };

static job *slot, *local[LOCAL_CAPACITY];
static unsigned head, tail, turns, streak;
static bool in_poll;

static void lose(job *it) {
    it->queued = false;
    job_release(it);
}

static void push_global(job *it) {
    STAILQ_INSERT_TAIL(&it->owner->ready, it, in_ready);
}

static job *pop_local(void) {
    return head == tail ? NULL : local[head++ % LOCAL_CAPACITY];
}

static void push_local(job *it) {
    if (tail - head < LOCAL_CAPACITY) {
        local[tail++ % LOCAL_CAPACITY] = it;
        return;
    }
    for (unsigned i = 0; i < LOCAL_CAPACITY / 2; i++) push_global(pop_local());
    if (WITH(overflow_loses_one))
        lose(it);
    else
        push_global(it);
}

static void fill_slot(job *it) {
    if (slot && WITH(slot_overwritten))
        lose(slot);
    else if (slot)
        push_local(slot);
    slot = it;
}

static inline void schedule(job *it) {
    if (!job_claim(it)) return;
    if (!in_poll)
        push_global(it);
    else if (it->polling)
        push_local(it);
    else
        fill_slot(it);
}

static job *pop_slot(void) {
    job *it = slot;
    slot = NULL;
    return it;
}

static job *pick(executor *self) {
    bool checks_global = !WITH(global_only_when_idle) && !WITH(unfair_and_says_so);
    if (checks_global && ++turns % GLOBAL_INTERVAL == 0 && !STAILQ_EMPTY(&self->ready))
        return pop_front(self);
    if (slot && streak++ < STREAK_MAX) return pop_slot();
    streak = 0;
    if (WITH(idles_with_full_slot) && head == tail && STAILQ_EMPTY(&self->ready)) return NULL;
    if (slot) push_local(pop_slot());
    return head == tail ? pop_front(self) : pop_local();
}

static inline bool poll_next(executor *self) {
    job *it = pick(self);
    if (!it) return false;
    it->queued = false;
    in_poll = true;
    take_turn(it);
    in_poll = false;
    return true;
}

static void *spawn(void *data, ws_task *task) {
    executor *self = data;
    if (!in_poll || self->closed) return local_spawn(self, task);
    job *it = allocate(sizeof *it);
    *it = (job){.task = task, .owner = self, .references = 2};
    LIST_INSERT_HEAD(&self->live, it, in_live);
    if (WITH(new_task_resets_streak)) streak = 0;
    schedule(it);
    return it;
}

static void destroy(void *self) {
    local_shutdown(self);
    if (slot) job_release(pop_slot());
    while (head != tail) job_release(pop_local());
    local_destroy(self);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {LOCAL_EXECUTOR, .name = "tiers"};
    choose_variants();
    table.spawn = spawn;
    table.destroy = destroy;
    if (WITH(unfair_and_says_so)) table.fairness = WS_FAIR_NONE;
    return &table;
}

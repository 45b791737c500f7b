/* After tokio's worker: a LIFO slot, a small ring that spills into an overflow list, a list for
 * tasks that yield, deferred drops, and timers. Each slip sits where several of those meet. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(compaction_drops_displaced) X(second_spill_drops_root) X(promotion_keeps_tail)               \
    X(drops_in_two_passes) X(tick_drops_slot) X(root_exit_drops_slot) X(eviction_keeps_slot)       \
    X(shutdown_forgets_spill) X(refill_stops_at_gap) X(late_promotion_needs_room)                  \
    X(flush_stops_after_compaction) X(eviction_keeps_tail) X(streak_end_drops_slot)                \
    X(late_spawn_lost_in_compaction) X(tick_drops_root)
// clang-format on
#include "../../../executors/job_waker.h"
#include "../variant.h"
#include "timer_list.h"

enum { RING = 32, STREAK_MAX = 3, OVERFLOW_EVERY = 31, TICK_EVERY = 61 };

typedef struct doomed_task {
    ws_task *task;
    struct doomed_task *next;
} doomed_task;

static executor *the; /* Its `ready` is the overflow list. */
static job *ring[RING], *slot, *current, *root;
static unsigned head, length, streak, polls;
static STAILQ_HEAD(, job) yielded = STAILQ_HEAD_INITIALIZER(yielded);
static doomed_task *doomed; /* Cancelled in a poll, and dropped after it. */
static bool dropping_doomed;

/* ---- The queues. Each holds a reference. ---- */

static void discard(job *it) {
    it->queued = false;
    job_release(it);
}

static job *ring_pop(void) {
    job *it = ring[head];
    head = (head + 1) % RING;
    length--;
    return it;
}

static void ring_push(job *it) {
    ring[(head + length++) % RING] = it;
}

/* Returns whether any cancelled job gave up its place. */
static bool compact(void) {
    for (unsigned left = length; left > 0; left--) {
        job *it = ring_pop();
        if (it->task)
            ring_push(it);
        else
            discard(it);
    }
    return length < RING;
}

/* The root never leaves the ring. */
static void spill(void) {
    bool backlog = !STAILQ_EMPTY(&the->ready);
    for (unsigned moved = 0; moved < RING / 2; moved++) {
        job *it = ring_pop();
        if (it != root)
            STAILQ_INSERT_TAIL(&the->ready, it, in_ready);
        else if (backlog && WITH(second_spill_drops_root))
            discard(it);
        else
            ring_push(it);
    }
}

static void enqueue(job *it) {
    if (length == RING && !compact()) spill();
    ring_push(it);
}

static void vacate_slot(void) {
    job *it = slot;
    slot = NULL;
    if (length == RING) {
        if (!compact()) {
            spill();
        } else if (WITH(compaction_drops_displaced)) {
            discard(it);
            return;
        }
    }
    ring_push(it);
}

/* Returns whether the job was among those that have yielded. */
static bool unyield(job *it, bool keeps_tail) {
    job **link = &STAILQ_FIRST(&yielded);
    while (*link && *link != it) link = &STAILQ_NEXT(*link, in_ready);
    if (!*link) return false;
    *link = STAILQ_NEXT(it, in_ready);
    if (!*link && (STAILQ_EMPTY(&yielded) || !keeps_tail)) yielded.stqh_last = link;
    return true;
}

/* A task that has yielded need not wait if another wants it. A destructor's wish spills nothing. */
static void promote(job *it) {
    if (!unyield(it, WITH(promotion_keeps_tail))) return;
    if (current->polling || length < RING)
        enqueue(it);
    else if (WITH(late_promotion_needs_room))
        discard(it);
    else
        STAILQ_INSERT_TAIL(&the->ready, it, in_ready);
}

static inline void schedule(job *it) {
    if (!job_claim(it)) {
        if (it->task && current && it != current) promote(it);
    } else if (it == current) {
        STAILQ_INSERT_TAIL(&yielded, it, in_ready);
    } else if (!current) {
        enqueue(it);
    } else {
        if (slot) vacate_slot();
        slot = it;
    }
}

static void flush_yielded(void) {
    job *it = STAILQ_FIRST(&yielded);
    STAILQ_INIT(&yielded);
    for (job *next = NULL; it; it = next) {
        next = STAILQ_NEXT(it, in_ready);
        bool compacted = length == RING && compact();
        enqueue(it);
        if (compacted && next && WITH(flush_stops_after_compaction)) return;
    }
}

static job *from_overflow(void) {
    for (unsigned skipped = 0; !STAILQ_EMPTY(&the->ready); skipped++) {
        if (skipped == 2 && WITH(refill_stops_at_gap)) break;
        job *it = pop_front(the);
        if (it->task) return it;
        job_release(it);
    }
    return NULL;
}

/* ---- Between polls ---- */

static void tick(void) {
    bool fired = fire_timers();
    /* Under load, what was timed goes before what was only woken last. */
    if (fired && slot && !STAILQ_EMPTY(&the->ready)) {
        if (WITH(tick_drops_slot))
            discard(slot);
        else
            STAILQ_INSERT_TAIL(&the->ready, slot, in_ready);
        slot = NULL;
    }
    /* Nor does the root gain by a streak while others have yielded. */
    if (fired && slot && slot == root && !STAILQ_EMPTY(&yielded)) {
        if (WITH(tick_drops_root))
            discard(slot);
        else
            STAILQ_INSERT_TAIL(&yielded, slot, in_ready);
        slot = NULL;
    }
    flush_yielded();
}

/* After a long streak, and with the ring full, the slot's job goes behind the backlog. */
static void end_streak(void) {
    if (length < RING || STAILQ_EMPTY(&the->ready)) {
        vacate_slot();
        return;
    }
    if (WITH(streak_end_drops_slot))
        discard(slot);
    else
        STAILQ_INSERT_TAIL(&the->ready, slot, in_ready);
    slot = NULL;
}

/* ---- The loop ---- */

static void drop_doomed(void) {
    for (unsigned pass = 0; doomed && !(pass == 2 && WITH(drops_in_two_passes)); pass++) {
        doomed_task *batch = doomed;
        for (doomed = NULL; batch;) {
            doomed_task first = *batch;
            free(batch);
            batch = first.next;
            dropping_doomed = true;
            ws_task_drop(first.task);
            dropping_doomed = false;
        }
    }
}

static job *choose(void) {
    if (++polls % TICK_EVERY == 0 || (!slot && !length)) tick();
    if (slot && streak == STREAK_MAX) end_streak();
    job *it = slot;
    slot = NULL;
    streak = it ? streak + 1 : 0;
    if (!it && (!length || polls % OVERFLOW_EVERY <= STREAK_MAX)) it = from_overflow();
    if (!it && length) it = ring_pop();
    if (it) it->queued = false;
    return it;
}

static inline bool poll_next(executor *self) {
    (void)self;
    job *it = choose();
    if (!it) return false;
    current = it;
    job_poll(it, job_waker(it));
    drop_doomed();
    current = NULL;
    job_release(it);
    return true;
}

static job *adopt(ws_task *task) {
    job *it = allocate(sizeof *it);
    *it = (job){.task = task, .owner = the, .references = 2};
    LIST_INSERT_HEAD(&the->live, it, in_live);
    job_claim(it);
    /* A cancelled task's destructor often spawns its successor, which may have its place. */
    bool succeeds = dropping_doomed && length == RING && compact();
    if (succeeds && WITH(late_spawn_lost_in_compaction))
        discard(it);
    else
        enqueue(it);
    return it;
}

static void *create(void) {
    return the = local_create();
}

static void *spawn(void *self, ws_task *task) {
    return the->closed ? local_spawn(self, task) : adopt(task);
}

static void cancel(void *self, void *handle) {
    job *it = handle;
    if (!it || !it->task || it->polling || !current) {
        local_cancel(self, handle);
        return;
    }
    /* Once the poll is over, a streak should not be spent on a task that will never run. */
    if (it == slot && !current->polling && streak > 0) {
        discard(it);
        if (!WITH(eviction_keeps_slot)) slot = NULL;
    }
    if (dropping_doomed && unyield(it, WITH(eviction_keeps_tail))) discard(it);
    doomed_task *entry = allocate(sizeof *entry);
    *entry = (doomed_task){job_take_task(it), doomed};
    doomed = entry;
}

static void block_on(void *self, ws_task *task) {
    root = adopt(task);
    while (root->task)
        if (!poll_next(self)) park();
    job_release(root);
    root = NULL;
    if (slot) {
        if (length == RING && WITH(root_exit_drops_slot))
            discard(slot);
        else
            enqueue(slot);
        slot = NULL;
    }
}

static void shutdown(void *self) {
    the->closed = true;
    for (job *it = pop_front(self); it; it = pop_front(self)) job_release(it);
    bool was_idle = length == 0;
    while (!LIST_EMPTY(&the->live)) ws_task_drop(job_take_task(LIST_FIRST(&the->live)));
    while (doomed) drop_doomed();
    if (was_idle && WITH(shutdown_forgets_spill)) STAILQ_INIT(&the->ready);
    flush_yielded();
    if (slot) discard(slot);
    slot = NULL;
    while (length) discard(ring_pop());
    local_shutdown(self);
}

static void destroy(void *self) {
    shutdown(self);
    drop_timers();
    free(self);
    for (unsigned i = 0; i < RING; i++) ring[i] = NULL;
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {.struct_size = sizeof(ws_executor),
                                      .name = "deep",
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

/* After async-task: a counted cell with state bits. A wake during a poll is noted and acted on
 * after it, and a cancelled task is dropped when it is next scheduled. Its slips are in a task's
 * life. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(inline_spawn) X(inline_wake) X(late_drops) X(drops_unwakeable) X(spurious_polls)             \
    X(eager_cancel) X(no_cancel_hook)                                                              \
    X(ignores_wake_in_poll) X(toggles_notice) X(skips_wake_of_detached) X(keeps_notice)            \
    X(cancel_waits_for_wake) X(forgets_cancel_in_poll) X(destroys_only_queued)                     \
    X(forgets_refused_task) X(misses_spawn_in_destroy) X(late_drops_undeclared)                         \
    X(cancel_drops_again) X(notice_beats_ready) X(polls_cancelled) X(cancel_drops_in_poll)         \
    X(inline_wake_in_poll) X(release_cancels) X(late_wake_keeps_reference)                         \
    X(late_wake_follows_owner) X(asserts_one_cancel) X(exits_on_late_spawn) X(fails_on_late_wake)  \
    X(late_wake_recurses) X(spins_on_ended_head)
// clang-format on
#include "variant.h"
#include "waker.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum { QUEUED = 1, RUNNING = 2, NOTICED = 4, CANCELLED = 8, ENDED = 16, DROPPED = 32 };
enum { INLINE_POLLS_PER_TURN = 4 };

typedef struct cell {
    ws_task *task;
    struct executor *owner; /* NULL once the task is dropped. */
    unsigned state, references;
    bool detached;
    STAILQ_ENTRY(cell) in_queue;
    LIST_ENTRY(cell) in_live;
} cell;

typedef struct executor {
    STAILQ_HEAD(, cell) queue;
    LIST_HEAD(, cell) live;
    unsigned turns, inline_polls;
    bool closed;
} executor;

static void drop_task(cell *it) {
    if (it->state & DROPPED) return;
    it->state |= ENDED | DROPPED;
    it->owner = NULL;
    LIST_REMOVE(it, in_live);
    ws_task_drop(it->task);
}

static void end(cell *it) {
    it->state |= ENDED;
    if (!WITH(late_drops) && !WITH(late_drops_undeclared)) drop_task(it);
}

static void *retain(void *data) {
    ((cell *)data)->references++;
    return data;
}

static void unreference(void *data) {
    cell *it = data;
    if (--it->references) return;
    if (!(it->state & ENDED) && !WITH(drops_unwakeable)) return; /* It waits for destroy. */
    drop_task(it);
    free(it);
}

static void enqueue(cell *it) {
    it->state |= QUEUED;
    retain(it);
    STAILQ_INSERT_TAIL(&it->owner->queue, it, in_queue);
}

static void poll_cell(cell *it) {
    it->state |= RUNNING;
    ws_waker waker = borrow_waker(retain(it));
    bool ready = ws_task_poll(it->task, &waker) == WS_READY;
    bool noticed = it->state & NOTICED;
    it->state &= ~(unsigned)(WITH(keeps_notice) ? RUNNING : RUNNING | NOTICED);
    if (WITH(notice_beats_ready) && noticed) ready = false;
    if (ready || (it->state & CANCELLED && !WITH(forgets_cancel_in_poll)))
        end(it);
    else if (noticed)
        enqueue(it);
    unreference(it);
}

static void schedule(cell *it, bool prefer_inline) {
    executor *self = it->owner;
    if (prefer_inline && !self->closed && self->inline_polls < INLINE_POLLS_PER_TURN) {
        self->inline_polls++;
        poll_cell(it);
    } else {
        enqueue(it);
    }
}

static void wake_after_end(cell *it) {
    if (WITH(late_wake_follows_owner)) it->owner->inline_polls = 0;
    if (WITH(fails_on_late_wake)) ws_fail("woke a task that has ended");
    if (WITH(late_wake_recurses)) waker_vtable.wake(retain(it));
}

static void wake_by_ref(void *data) {
    cell *it = data;
    if (it->state & ENDED) {
        wake_after_end(it);
    } else if (it->state & RUNNING && !WITH(inline_wake_in_poll)) {
        if (WITH(toggles_notice))
            it->state ^= NOTICED;
        else if (!WITH(ignores_wake_in_poll))
            it->state |= NOTICED;
    } else if (it->state & RUNNING) {
        poll_cell(it);
    } else if (!(it->state & QUEUED)) {
        schedule(it, WITH(inline_wake) && !(it->state & CANCELLED));
    }
}

/* The shortcuts that a wake by value invites. */
static void wake_with_shortcuts(void *data) {
    cell *it = data;
    if (WITH(late_wake_keeps_reference) && it->state & ENDED) return;
    if (WITH(skips_wake_of_detached) && it->detached && it->references == 1)
        unreference(it);
    else
        wake_by_value(it);
}

static cell *dequeue(executor *self) {
    cell *it = STAILQ_FIRST(&self->queue);
    STAILQ_REMOVE_HEAD(&self->queue, in_queue);
    it->state &= ~(unsigned)QUEUED;
    return it;
}

static bool take_turn(executor *self) {
    if (STAILQ_EMPTY(&self->queue)) return false;
    const volatile unsigned *head_state = &STAILQ_FIRST(&self->queue)->state;
    while (WITH(spins_on_ended_head) && *head_state & ENDED) continue; /* Meant to skip it. */
    cell *it = dequeue(self);
    self->inline_polls = 0;
    if (it->state & (CANCELLED | ENDED) && !(WITH(polls_cancelled) && it->state & CANCELLED))
        end(it);
    else
        poll_cell(it);
    unreference(it);
    if (WITH(spurious_polls) && ++self->turns % 3 == 0 && !LIST_EMPTY(&self->live))
        wake_by_ref(LIST_FIRST(&self->live));
    return true;
}

static void *create(void) {
    executor *self = calloc(1, sizeof *self);
    STAILQ_INIT(&self->queue);
    return self;
}

static cell *new_cell(executor *self, ws_task *task) {
    cell *it = malloc(sizeof *it);
    *it = (cell){.task = task, .owner = self, .references = 1};
    LIST_INSERT_HEAD(&self->live, it, in_live);
    return it;
}

static void *spawn(void *data, ws_task *task) {
    executor *self = data;
    if (self->closed && WITH(exits_on_late_spawn)) exit(EXIT_FAILURE);
    if (self->closed && WITH(forgets_refused_task)) return NULL;
    cell *it = new_cell(self, task);
    if (self->closed)
        drop_task(it);
    else
        schedule(it, WITH(inline_spawn));
    return it;
}

static void cancel(void *self, void *handle) {
    (void)self;
    cell *it = handle;
    if (!it) return;
    if (WITH(asserts_one_cancel)) assert(!(it->state & CANCELLED));
    if (WITH(cancel_drops_again) && it->state & DROPPED) ws_task_drop(it->task);
    if (it->state & ENDED) return;
    it->state |= CANCELLED;
    if (it->state & RUNNING) {
        if (WITH(cancel_drops_in_poll)) end(it);
    } else if (WITH(eager_cancel) || WITH(polls_cancelled) || WITH(spins_on_ended_head)) {
        end(it);
    } else if (!WITH(cancel_waits_for_wake)) {
        wake_by_ref(it);
    }
}

static void release(void *self, void *handle) {
    if (!handle) return;
    if (WITH(release_cancels)) cancel(self, handle);
    ((cell *)handle)->detached = true;
    unreference(handle);
}

static void run(void *self) {
    while (take_turn(self)) continue;
}

static void block_on(void *self, ws_task *root) {
    cell *it = new_cell(self, root);
    enqueue(it);
    while (!(it->state & ENDED))
        if (!take_turn(self)) pause();
    drop_task(it);
    unreference(it);
}

static void discard(cell *it) {
    drop_task(it);
    unreference(it);
}

static void stop(void *data) {
    executor *self = data;
    self->closed = true;
    while (!LIST_EMPTY(&self->live) && !WITH(destroys_only_queued))
        discard(retain(LIST_FIRST(&self->live)));
    while (!STAILQ_EMPTY(&self->queue)) discard(dequeue(self));
}

/* Takes the list once, so that what a destructor spawns is missed. */
static void drop_those_now_live(executor *self) {
    for (cell *it = LIST_FIRST(&self->live); it;) {
        drop_task(retain(it));
        cell *next = LIST_NEXT(it, in_live);
        unreference(it);
        it = next;
    }
}

static void destroy(void *data) {
    executor *self = data;
    if (WITH(misses_spawn_in_destroy) && !self->closed) {
        drop_those_now_live(self);
        LIST_INIT(&self->live);
        while (!STAILQ_EMPTY(&self->queue)) unreference(dequeue(self));
    }
    stop(self);
    free(self);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {.struct_size = sizeof table,
                                .name = "counted",
                                .create = create,
                                .spawn = spawn,
                                .cancel = cancel,
                                .release = release,
                                .run = run,
                                .block_on = block_on,
                                .shutdown = stop,
                                .destroy = destroy};
    choose_variants();
    waker_vtable.wake = wake_with_shortcuts;
    if (WITH(late_drops)) table.flags = WS_LATE_DROPS;
    if (WITH(no_cancel_hook)) table.cancel = NULL;
    return &table;
}

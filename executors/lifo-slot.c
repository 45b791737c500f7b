/* The task that was woken last runs next, while what it was sent is still in the cache. Without a
 * cap on such turns in a row (`-o cap=0`), two tasks that wake each other starve the queue. */
#include "job_waker.h"

typedef struct {
    executor base;
    job *slot;       /* It counts as queued. */
    uint64_t streak; /* Turns given to the slot since the queue last had one. */
} slot_executor;

static uint64_t cap;

static void demote_slot(slot_executor *self) {
    if (self->slot) STAILQ_INSERT_TAIL(&self->base.ready, self->slot, in_ready);
    self->slot = NULL;
}

static inline void schedule(job *it) {
    if (!job_claim(it)) return;
    slot_executor *self = (slot_executor *)it->owner;
    demote_slot(self);
    self->slot = it;
}

static inline bool poll_next(executor *base) {
    slot_executor *self = (slot_executor *)base;
    if (cap && self->streak == cap) demote_slot(self);
    job *it = self->slot;
    self->streak = it ? self->streak + 1 : 0;
    if (!it) return take_turn(pop_front(base));
    self->slot = NULL;
    it->queued = false;
    return take_turn(it);
}

static void *create(void) {
    slot_executor *self = allocate(sizeof *self);
    *self = (slot_executor){.slot = NULL};
    return executor_init(&self->base);
}

static void destroy(void *self) {
    local_shutdown(self); /* Destructors can fill the slot until this is done. */
    demote_slot(self);
    local_destroy(self);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {
        LOCAL_EXECUTOR,
        .name = "lifo-slot",
        .description = "The task woken last runs next, -o cap=N times in a row (3; 0 for no cap).",
        .fairness = WS_FAIR_EVENTUAL,
    };
    table.create = create;
    table.destroy = destroy;
    cap = ws_option_number("cap", 3);
    return &table;
}

/* As in firmware: 64 slots, a bit for each that is ready, and a cursor that goes round. Wakers
 * point into the executor and own nothing. There are no handles, no cancel and no shutdown. */
#define VARIANTS(X) X(lowest_bit_first) X(shifts_an_int) X(clears_bit_after_poll)
#include "variant.h"
#include "waker.h"

#include <stdlib.h>

enum { SLOTS = 64 };

typedef struct {
    ws_task *task;
    struct executor *owner;
} slot;

typedef struct executor {
    slot slots[SLOTS];
    uint64_t ready, used;
    unsigned cursor;
} executor;

static void *retain(void *data) {
    return data;
}

static void unreference(void *data) {
    (void)data;
}

/* An old waker may wake the slot's next task, which costs only a spare poll. */
static void wake_by_ref(void *data) {
    slot *it = data;
    ptrdiff_t index = it - it->owner->slots;
    if (WITH(shifts_an_int)) index %= 32; /* What x86 makes of `1 << index`. */
    it->owner->ready |= UINT64_C(1) << index & it->owner->used;
}

static void vacate(executor *self, unsigned index) {
    self->used &= ~(UINT64_C(1) << index);
    self->ready &= self->used;
    ws_task_drop(self->slots[index].task);
}

static void *create(void) {
    return calloc(1, sizeof(executor));
}

static void *spawn(void *data, ws_task *task) {
    executor *self = data;
    if (self->used == UINT64_MAX) ws_fail("more than the declared %d tasks", SLOTS);
    int index = __builtin_ctzll(~self->used);
    self->slots[index] = (slot){task, self};
    self->used |= UINT64_C(1) << index;
    self->ready |= UINT64_C(1) << index;
    return NULL;
}

static void run(void *data) {
    executor *self = data;
    while (self->ready) {
        uint64_t ahead = WITH(lowest_bit_first) ? 0 : self->ready >> self->cursor << self->cursor;
        unsigned index = (unsigned)__builtin_ctzll(ahead ? ahead : self->ready);
        self->cursor = (index + 1) % SLOTS;
        self->ready &= ~(UINT64_C(1) << index);
        ws_waker waker = borrow_waker(&self->slots[index]);
        ws_poll result = ws_task_poll(self->slots[index].task, &waker);
        if (WITH(clears_bit_after_poll)) self->ready &= ~(UINT64_C(1) << index);
        if (result == WS_READY) vacate(self, index);
    }
}

static void destroy(void *data) {
    executor *self = data;
    while (self->used) vacate(self, (unsigned)__builtin_ctzll(self->used));
    free(self);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {.struct_size = sizeof table,
                                      .name = "bitmap",
                                      .flags = WS_BORROWED_WAKERS | WS_NO_SPAWN_IN_DESTROY,
                                      .fairness = WS_FAIR_ROUND_ROBIN,
                                      .create = create,
                                      .spawn = spawn,
                                      .run = run,
                                      .destroy = destroy,
                                      .max_live_tasks = SLOTS};
    choose_variants();
    return &table;
}

/* Tasks in a growing slab, and their keys in a growing ring. A handle or waker is only a key: an
 * index and a generation, so the first is NULL. Its slips need slots to be reused, or to grow. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(unmerged_wakes) X(wake_ignores_generation)                                                   \
    X(cancel_ignores_generation) X(queued_flag_survives) X(cancel_flag_survives)                   \
    X(narrow_waker_generation) X(growth_ignores_wrap) X(holds_slot_across_poll)
// clang-format on
#include "../variant.h"
#include "../waker.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

typedef uintptr_t key;

typedef struct {
    ws_task *task; /* NULL if the slot is free. */
    uint32_t generation, next_free;
    bool queued, polling, cancelled;
} slot;

static struct executor {
    slot *slots;
    uint32_t used, capacity, first_free; /* The list of free slots ends at `used`. */
    key *ring;
    size_t head, length, ring_capacity;
    bool closed;
} the;

static key key_of(uint32_t index, uint32_t generation) {
    return (key)generation << 32 | index;
}

static slot *find(key wanted, bool any_generation) {
    if ((uint32_t)wanted >= the.used) return NULL;
    slot *it = &the.slots[(uint32_t)wanted];
    return it->task && (any_generation || it->generation == wanted >> 32) ? it : NULL;
}

static void grow_ring(void) {
    size_t capacity = the.ring_capacity ? 2 * the.ring_capacity : FIRST_CAPACITY;
    key *ring = calloc(capacity, sizeof *ring);
    for (size_t i = 0; i < the.length; i++) {
        size_t from = (the.head + i) % the.ring_capacity;
        ring[WITH(growth_ignores_wrap) ? from : the.head + i] = the.ring[from];
    }
    free(the.ring);
    the.ring = ring;
    the.ring_capacity = capacity;
}

static void enqueue(slot *it) {
    if (it->queued && !WITH(unmerged_wakes)) return;
    it->queued = true;
    if (the.length == the.ring_capacity) grow_ring();
    the.ring[(the.head + the.length++) % the.ring_capacity] =
        key_of((uint32_t)(it - the.slots), it->generation);
}

static void *retain(void *data) {
    return data;
}

static void unreference(void *data) {
    (void)data;
}

static void wake_by_ref(void *data) {
    slot *it = find((key)data, WITH(wake_ignores_generation));
    if (it) enqueue(it);
}

static void vacate(slot *it) {
    ws_task *task = it->task;
    *it = (slot){.generation = it->generation + 1,
                 .next_free = the.first_free,
                 .queued = WITH(queued_flag_survives) && it->queued,
                 .cancelled = WITH(cancel_flag_survives) && it->cancelled};
    the.first_free = (uint32_t)(it - the.slots);
    ws_task_drop(task);
}

static slot *occupy(void) {
    if (the.first_free == the.used) {
        if (the.used == the.capacity) {
            the.capacity = the.capacity ? 2 * the.capacity : FIRST_CAPACITY;
            the.slots = reallocarray(the.slots, the.capacity, sizeof(slot));
        }
        the.slots[the.used] = (slot){.next_free = the.used + 1};
        the.used++;
    }
    slot *it = &the.slots[the.first_free];
    the.first_free = it->next_free;
    return it;
}

static void *create(void) {
    return &the;
}

static void *spawn(void *self, ws_task *task) {
    (void)self;
    slot *it = occupy();
    key handle = key_of((uint32_t)(it - the.slots), it->generation);
    it->task = task;
    if (the.closed)
        vacate(it);
    else
        enqueue(it);
    return (void *)handle;
}

static void cancel(void *self, void *handle) {
    (void)self;
    slot *it = find((key)handle, WITH(cancel_ignores_generation));
    if (!it) return;
    it->cancelled = true;
    if (!it->polling) vacate(it);
}

static void poll_slot(key current) {
    slot *it = find(current, false);
    if (!it) return;
    it->queued = false;
    it->polling = true;
    key in_waker = key_of((uint32_t)current, it->generation % 16);
    ws_waker waker = borrow_waker((void *)(WITH(narrow_waker_generation) ? in_waker : current));
    ws_poll result = ws_task_poll(it->task, &waker);
    if (!WITH(holds_slot_across_poll)) it = find(current, false); /* A spawn may move the slab. */
    it->polling = false;
    if (result == WS_READY || it->cancelled) vacate(it);
}

static void run(void *self) {
    (void)self;
    while (the.length) {
        key next = the.ring[the.head];
        the.head = (the.head + 1) % the.ring_capacity;
        the.length--;
        poll_slot(next);
    }
}

static void stop(void *self) {
    (void)self;
    the.closed = true;
    for (uint32_t i = 0; i < the.used; i++)
        if (the.slots[i].task) vacate(&the.slots[i]);
}

static void destroy(void *self) {
    stop(self);
    free(the.slots);
    free(the.ring);
    the = (struct executor){0};
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {.struct_size = sizeof table,
                                .name = "slab",
                                .create = create,
                                .spawn = spawn,
                                .cancel = cancel,
                                .run = run,
                                .shutdown = stop,
                                .destroy = destroy};
    choose_variants();
    return &table;
}

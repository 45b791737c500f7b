/* A plug-in as it was built against the header beside it. Its table is filled in by position, and
 * it loses a wake that comes during the task's own poll. */
#include "wakesim.h"

enum { TASKS_MAX = 64 };

static struct slot {
    ws_task *task;
    int woken;
} slots[TASKS_MAX];
static size_t used;

static const ws_waker_vtable vtable;

static ws_waker clone(void *slot) {
    return (ws_waker){slot, &vtable};
}

static void wake(void *slot) {
    ((struct slot *)slot)->woken = 1;
}

static void forget(void *slot) {
    (void)slot;
}

static const ws_waker_vtable vtable = {clone, wake, wake, forget};

static void *create(void) {
    return slots;
}

static void *spawn(void *self, ws_task *task) {
    if (used == TASKS_MAX) ws_fail("no room for %s", ws_task_name(task));
    slots[used++] = (struct slot){task, 1};
    return self;
}

static void end(struct slot *slot) {
    ws_task *task = slot->task;
    slot->task = NULL;
    if (task) ws_task_drop(task);
}

static void run(void *self) {
    (void)self;
    for (size_t i = 0; i < used; i++) {
        ws_waker waker = clone(&slots[i]);
        if (!slots[i].task || !slots[i].woken) continue;
        ws_note("%s", ws_option("note", "polling"));
        if (ws_task_poll(slots[i].task, &waker) == WS_READY) end(&slots[i]);
        slots[i].woken = 0;
    }
}

static void destroy(void *self) {
    (void)self;
    for (size_t i = 0; i < used; i++) end(&slots[i]);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        sizeof table, "first", WS_LOCAL_TASKS, WS_FAIR_NONE, create, spawn, NULL, NULL, run,
        NULL,         NULL,    NULL,           destroy,      0,      0,     0,    0,    NULL};
    return &table;
}

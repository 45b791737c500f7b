/* A complete single-threaded executor, and its wakesim adapter.
 *
 *     wakesim build executor.c --out executor.so
 *     wakesim check ./executor.so
 *
 * It is correct as it stands. Break a line and see what wakesim says, or replace the bodies of the
 * hooks with calls into your own executor. Bear in mind throughout that ws_task_poll and
 * ws_task_drop run the task's code, which may spawn, cancel, release and wake. */
#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>
#include <wakesim.h>

typedef enum { READY, POLLING, WOKEN_IN_POLL, WAITING, ENDED } job_state;

/* A spawned task. Handles and wakers point here, and may outlive both task and executor. */
typedef struct job {
    ws_task *task;
    struct executor *owner;
    job_state state;
    bool cancelled;
    unsigned references; /* One for the task, one for the handle, and one for each waker. */
    TAILQ_ENTRY(job) link;
} job;

typedef struct executor {
    TAILQ_HEAD(job_list, job) ready, waiting; /* The jobs in those two states. */
    bool closed;
} executor;

static void unreference(void *data) {
    job *it = data;
    if (--it->references == 0) free(it);
}

/* Every change of state comes through here, so that the lists always agree with it. */
static void set_state(job *it, job_state state) {
    if (it->state == READY) TAILQ_REMOVE(&it->owner->ready, it, link);
    if (it->state == WAITING) TAILQ_REMOVE(&it->owner->waiting, it, link);
    it->state = state;
    if (state == READY) TAILQ_INSERT_TAIL(&it->owner->ready, it, link);
    if (state == WAITING) TAILQ_INSERT_TAIL(&it->owner->waiting, it, link);
}

/* Each task is dropped exactly once, and never during its own poll. */
static void end(job *it) {
    set_state(it, ENDED);
    ws_task_drop(it->task);
    unreference(it);
}

/* ---- Wakers ---- */

/* After a wake the task must be polled again, even if it is being polled right now. */
static void wake_by_ref(void *data) {
    job *it = data;
    if (it->state == WAITING) set_state(it, READY);
    if (it->state == POLLING) set_state(it, WOKEN_IN_POLL);
}

static void wake(void *data) {
    wake_by_ref(data);
    unreference(data);
}

static ws_waker clone_waker(void *data);
static const ws_waker_vtable waker_vtable = {clone_waker, wake, wake_by_ref, unreference};

static ws_waker clone_waker(void *data) {
    ((job *)data)->references++;
    return (ws_waker){data, &waker_vtable};
}

/* ---- Polling ---- */

static void poll_job(job *it) {
    set_state(it, POLLING);
    ws_waker borrowed = {it, &waker_vtable};
    if (ws_task_poll(it->task, &borrowed) == WS_READY || it->cancelled)
        end(it);
    else
        set_state(it, it->state == WOKEN_IN_POLL ? READY : WAITING);
}

static job *start(executor *self, ws_task *task) {
    job *it = malloc(sizeof *it);
    if (!it) ws_fail("out of memory");
    *it = (job){.task = task, .owner = self, .state = READY, .references = 2};
    TAILQ_INSERT_TAIL(&self->ready, it, link);
    return it;
}

/* ---- Hooks. Only create and destroy are always needed; wakesim.h describes them all. ---- */

static void *create(void) {
    executor *self = calloc(1, sizeof *self);
    if (!self) ws_fail("out of memory");
    TAILQ_INIT(&self->ready);
    TAILQ_INIT(&self->waiting);
    return self;
}

/* The task is ours even if we refuse it. The result comes back to cancel and release. */
static void *spawn(void *data, ws_task *task) {
    executor *self = data;
    job *it = start(self, task);
    if (self->closed) end(it);
    return it;
}

/* It may come twice, from the task's own poll, or after its end. */
static void cancel(void *self, void *handle) {
    (void)self;
    job *it = handle;
    it->cancelled = true;
    if (it->state == READY || it->state == WAITING) end(it);
}

static void release(void *self, void *handle) {
    (void)self;
    unreference(handle);
}

/* Returns only when no task is ready. */
static void run(void *data) {
    executor *self = data;
    while (!TAILQ_EMPTY(&self->ready)) poll_job(TAILQ_FIRST(&self->ready));
}

static void block_on(void *data, ws_task *root) {
    executor *self = data;
    job *it = start(self, root);
    while (it->state != ENDED) {
        if (TAILQ_EMPTY(&self->ready))
            pause(); /* A real executor would wait for I/O here. */
        else
            poll_job(TAILQ_FIRST(&self->ready));
    }
    unreference(it);
}

/* A destructor may wake another task, so look at both lists afresh after each drop. */
static void stop(void *data) {
    executor *self = data;
    self->closed = true;
    while (!TAILQ_EMPTY(&self->ready) || !TAILQ_EMPTY(&self->waiting))
        end(TAILQ_FIRST(TAILQ_EMPTY(&self->ready) ? &self->waiting : &self->ready));
}

static void destroy(void *self) {
    stop(self);
    free(self);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        .struct_size = sizeof table,
        .name = "my-executor",
        /* Promise what your executor promises, and wakesim holds it to that. */
        .flags = WS_LOCAL_TASKS,
        .fairness = WS_FAIR_ROUND_ROBIN,
        .create = create,
        .spawn = spawn,
        .cancel = cancel,
        .release = release,
        .run = run,
        .block_on = block_on,
        .shutdown = stop,
        .destroy = destroy,
    };
    return &table;
}

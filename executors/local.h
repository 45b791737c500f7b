/* What the single-threaded built-ins share: the life of a task from spawn to drop, and a queue.
 * The file that includes this adds the policy, which is its wakers and poll_next().
 *
 * One rule keeps it right: ws_task_poll and ws_task_drop may call any hook or waker, so everything
 * is in order before either is called. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>
#include <wakesim.h>

/* A spawned task. It outlives the task, and even the executor, while anything refers to it. */
typedef struct job {
    STAILQ_ENTRY(job) in_ready;
    ws_task *task; /* NULL once it has ended. */
    struct executor *owner;
    uint32_t references; /* One each for the task, the handle, the queue and every waker. */
    bool queued, polling, cancelled;
    LIST_ENTRY(job) in_live;
} job;

typedef struct executor {
    STAILQ_HEAD(, job) ready;
    LIST_HEAD(, job) live;
    bool closed;
} executor;

/* The policy. Returns false if nothing is ready. */
static inline bool poll_next(executor *self);

static inline void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) ws_fail("out of memory");
    return memory;
}

static inline job *job_retain(job *it) {
    it->references++;
    return it;
}

static inline void job_release(job *it) {
    if (--it->references == 0) free(it);
}

/* Says whether the job needs queueing, and if so takes the queue's reference. Wakes merge here. */
static inline bool job_claim(job *it) {
    if (it->queued || !it->task) return false;
    job_retain(it)->queued = true;
    return true;
}

static inline void push_back(job *it) {
    if (job_claim(it)) STAILQ_INSERT_TAIL(&it->owner->ready, it, in_ready);
}

/* The caller gets the queue's reference. */
static inline job *pop_front(executor *self) {
    job *it = STAILQ_FIRST(&self->ready);
    if (!it) return NULL;
    STAILQ_REMOVE_HEAD(&self->ready, in_ready);
    it->queued = false;
    return it;
}

/* Ends the job, and hands over its task. If it is queued, it is skipped when its turn comes. */
static inline ws_task *job_take_task(job *it) {
    ws_task *task = it->task;
    it->task = NULL;
    LIST_REMOVE(it, in_live);
    job_release(it);
    return task;
}

/* Polls the task unless it has ended, and drops it if it ends now. The caller holds a reference. */
static inline void job_poll(job *it, ws_waker waker) {
    if (!it->task) return;
    it->polling = true;
    ws_poll result = ws_task_poll(it->task, &waker);
    it->polling = false;
    if (result == WS_READY || it->cancelled) ws_task_drop(job_take_task(it));
}

/* Returns the handle. */
static inline job *admit(executor *self, ws_task *task) {
    job *it = allocate(sizeof *it);
    *it = (job){.task = task, .owner = self, .references = 2};
    LIST_INSERT_HEAD(&self->live, it, in_live);
    push_back(it);
    return it;
}

static inline executor *executor_init(executor *self) {
    STAILQ_INIT(&self->ready);
    LIST_INIT(&self->live);
    self->closed = false;
    return self;
}

/* ---- The hooks ---- */

static inline void *local_create(void) {
    return executor_init(allocate(sizeof(executor)));
}

static inline void *local_spawn(void *data, ws_task *task) {
    executor *self = data;
    if (!self->closed) return admit(self, task);
    ws_task_drop(task);
    return NULL;
}

static inline void local_cancel(void *self, void *handle) {
    (void)self;
    job *it = handle;
    if (!it || !it->task) return;
    it->cancelled = true;
    if (!it->polling) ws_task_drop(job_take_task(it));
}

static inline void local_release(void *self, void *handle) {
    (void)self;
    if (handle) job_release(handle);
}

static inline void local_run(void *self) {
    while (poll_next(self)) continue;
}

static inline void local_block_on(void *self, ws_task *root) {
    job *it = admit(self, root);
    while (it->task)
        if (!poll_next(self)) pause(); /* Only another thread could wake a task now. */
    job_release(it);
}

static inline void local_shutdown(void *data) {
    executor *self = data;
    self->closed = true;
    /* Tasks first, since their destructors can still add to the queue. */
    while (!LIST_EMPTY(&self->live)) ws_task_drop(job_take_task(LIST_FIRST(&self->live)));
    for (job *it = pop_front(self); it; it = pop_front(self)) job_release(it);
}

static inline void local_destroy(void *self) {
    local_shutdown(self);
    free(self);
}

/* The part of the table that every policy has in common. */
#define LOCAL_EXECUTOR                                                                             \
    .struct_size = sizeof(ws_executor), .flags = WS_LOCAL_TASKS, .create = local_create,           \
    .spawn = local_spawn, .cancel = local_cancel, .release = local_release, .run = local_run,      \
    .block_on = local_block_on, .shutdown = local_shutdown, .destroy = local_destroy

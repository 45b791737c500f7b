/* Worker threads, each with a queue of its own. A worker whose queue is empty steals from the
 * others, and parks when they are all empty. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <wakesim.h>

enum {
    WOKEN = 1 << 0, /* It is in a queue; or, if RUNNING too, its worker will put it back in one. */
    RUNNING = 1 << 1, /* One worker has it. This stays set after its end, so wakes do nothing. */
    CANCELLED = 1 << 2
};

/* A busy worker looks at another's queue this often, in case that one is stuck in a long poll. */
enum { TURNS_BETWEEN_VISITS = 8 };

typedef struct job {
    ws_task *task;
    struct pool *pool;
    atomic_uint state;
    atomic_uint references; /* One each for the task, the handle, a queue and every waker. */
    STAILQ_ENTRY(job) in_queue;
    LIST_ENTRY(job) in_live;
} job;

typedef struct {
    struct pool *pool;
    pthread_t thread;
    pthread_mutex_t lock; /* For the two below. Taken after the pool's, if both are. */
    STAILQ_HEAD(, job) queue;
    bool drained; /* For good: the queue takes no more. */
} worker;

typedef struct pool {
    atomic_uint references; /* Its owner's, and one for each job, since a wake may race destroy. */
    atomic_uint parked, next_worker;
    atomic_bool closed;
    pthread_mutex_t lock; /* For the list, for parking and for closing. */
    pthread_cond_t work_arrived;
    LIST_HEAD(, job) live;
    worker workers[];
} pool;

static size_t worker_count;
static _Thread_local worker *this_worker;

static void pool_release(pool *self) {
    if (--self->references == 0) free(self);
}

static job *job_retain(job *it) {
    atomic_fetch_add_explicit(&it->references, 1, memory_order_relaxed);
    return it;
}

static void job_release(void *data) {
    job *it = data;
    if (--it->references) return;
    pool_release(it->pool);
    free(it);
}

/* ---- Queues and parking ---- */

/* The push comes before the look at `parked`, and park() does the two the other way round. So
 * either we see the worker parked, or it sees the job. */
static void enqueue(job *it) {
    pool *self = it->pool;
    worker *target = this_worker ? this_worker : &self->workers[self->next_worker++ % worker_count];
    pthread_mutex_lock(&target->lock);
    if (!target->drained) {
        job_retain(it);
        STAILQ_INSERT_TAIL(&target->queue, it, in_queue);
    }
    pthread_mutex_unlock(&target->lock);
    if (!self->parked) return;
    pthread_mutex_lock(&self->lock);
    pthread_cond_signal(&self->work_arrived);
    pthread_mutex_unlock(&self->lock);
}

/* The oldest job of the first worker that has one, with the queue's reference. */
static job *find_job(pool *self, size_t first) {
    job *it = NULL;
    for (size_t i = 0; i < worker_count && !it; i++) {
        worker *victim = &self->workers[(first + i) % worker_count];
        pthread_mutex_lock(&victim->lock);
        it = STAILQ_FIRST(&victim->queue);
        if (it) STAILQ_REMOVE_HEAD(&victim->queue, in_queue);
        pthread_mutex_unlock(&victim->lock);
    }
    return it;
}

/* Returns a job, or NULL once the pool has closed. */
static job *park(pool *self) {
    job *it = NULL;
    pthread_mutex_lock(&self->lock);
    self->parked++;
    while (!self->closed && !(it = find_job(self, 0)))
        pthread_cond_wait(&self->work_arrived, &self->lock);
    self->parked--;
    pthread_mutex_unlock(&self->lock);
    return it;
}

/* ---- Wakers ---- */

static void wake_by_ref(void *data) {
    job *it = data;
    if (!(atomic_fetch_or(&it->state, WOKEN) & (WOKEN | RUNNING))) enqueue(it);
}

static void wake(void *data) {
    wake_by_ref(data);
    job_release(data);
}

static ws_waker clone_waker(void *data);
static const ws_waker_vtable waker_vtable = {clone_waker, wake, wake_by_ref, job_release};

static ws_waker clone_waker(void *data) {
    return (ws_waker){job_retain(data), &waker_vtable};
}

/* ---- Workers ---- */

static void end(job *it) {
    pthread_mutex_lock(&it->pool->lock);
    LIST_REMOVE(it, in_live);
    pthread_mutex_unlock(&it->pool->lock);
    ws_task_drop(it->task);
    job_release(it);
}

static void take_turn(job *it) {
    ws_waker borrowed = {it, &waker_vtable};
    /* WOKEN is cleared before the poll, so that a wake during it is seen afterwards. */
    bool cancelled = atomic_fetch_xor(&it->state, WOKEN | RUNNING) & CANCELLED;
    if (cancelled || ws_task_poll(it->task, &borrowed) == WS_READY)
        end(it);
    else if (atomic_fetch_and(&it->state, ~(unsigned)RUNNING) & WOKEN)
        enqueue(it);
    job_release(it);
}

static void *work(void *data) {
    this_worker = data;
    pool *self = this_worker->pool;
    size_t own = (size_t)(this_worker - self->workers);
    for (size_t turn = 1; !self->closed; turn++) {
        job *it = find_job(self, turn % TURNS_BETWEEN_VISITS ? own : turn / TURNS_BETWEEN_VISITS);
        if (!it) it = park(self);
        if (it) take_turn(it);
    }
    return NULL;
}

/* ---- Hooks ---- */

static void *create(void) {
    pool *self = calloc(1, sizeof *self + worker_count * sizeof(worker));
    if (!self) ws_fail("out of memory");
    self->references = 1;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->work_arrived, NULL);
    for (worker *each = self->workers; each < self->workers + worker_count; each++) {
        each->pool = self;
        pthread_mutex_init(&each->lock, NULL);
        STAILQ_INIT(&each->queue);
    }
    for (worker *each = self->workers; each < self->workers + worker_count; each++)
        if (pthread_create(&each->thread, NULL, work, each) != 0) ws_fail("cannot start a worker");
    return self;
}

static void *spawn(void *data, ws_task *task) {
    pool *self = data;
    job *it = malloc(sizeof *it);
    if (!it) ws_fail("out of memory");
    *it = (job){.task = task, .pool = self, .state = WOKEN, .references = 2};
    self->references++;
    pthread_mutex_lock(&self->lock);
    LIST_INSERT_HEAD(&self->live, it, in_live);
    bool refused = self->closed;
    pthread_mutex_unlock(&self->lock);
    if (refused)
        end(it);
    else
        enqueue(it);
    return it;
}

/* The worker that next takes the task drops it, so that this never meets a poll. */
static void cancel(void *self, void *handle) {
    (void)self;
    ((job *)handle)->state |= CANCELLED;
    wake_by_ref(handle);
}

static void release(void *self, void *handle) {
    (void)self;
    job_release(handle);
}

static void stop(void *data) {
    pool *self = data;
    pthread_mutex_lock(&self->lock);
    bool was_closed = atomic_exchange(&self->closed, true);
    pthread_cond_broadcast(&self->work_arrived);
    pthread_mutex_unlock(&self->lock);
    if (was_closed) return;
    for (worker *each = self->workers; each < self->workers + worker_count; each++) {
        pthread_join(each->thread, NULL);
        pthread_mutex_lock(&each->lock);
        each->drained = true;
        pthread_mutex_unlock(&each->lock);
    }
    for (job *it = find_job(self, 0); it; it = find_job(self, 0)) job_release(it);
    /* No other thread spawns or ends a job now. */
    while (!LIST_EMPTY(&self->live)) end(LIST_FIRST(&self->live));
}

static void destroy(void *self) {
    stop(self);
    pool_release(self);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        .struct_size = sizeof table,
        .name = "work-stealing",
        .description = "Worker threads (-o workers=N, 2) with local queues, stealing and parking.",
        .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL,
        .fairness = WS_FAIR_EVENTUAL,
        .create = create,
        .spawn = spawn,
        .cancel = cancel,
        .release = release,
        .shutdown = stop,
        .destroy = destroy,
    };
    worker_count = ws_option_number("workers", 2);
    if (worker_count < 1 || worker_count > 64) ws_fail("workers must be from 1 to 64");
    return &table;
}

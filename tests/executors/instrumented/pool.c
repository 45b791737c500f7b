/* A thread pool: one queue and every task's state behind one mutex, and a condition variable. Each
 * slip needs a particular interleaving. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(wakes_all) X(timed_park) X(four_workers)                                                     \
    X(unlocks_before_wait) X(settles_in_two_steps) X(queues_while_running) X(cancels_in_two_steps) \
    X(waits_once) X(closes_without_lock) X(locks_in_both_orders) X(splits_decrement)               \
    X(counts_outside_lock)
// clang-format on
#include "../variant.h"
#include "../waker.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

typedef enum { IDLE, QUEUED, RUNNING, NOTICED, ENDED } cell_state;

typedef struct cell {
    ws_task *task;
    cell_state state;
    bool cancelled;
    atomic_uint references;
    TAILQ_ENTRY(cell) link;
} cell;

/* Static, so that it outlives every waker. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t statistics_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, cell) queue = TAILQ_HEAD_INITIALIZER(queue);
static TAILQ_HEAD(, cell) idle = TAILQ_HEAD_INITIALIZER(idle);
static atomic_bool closed;
static pthread_t workers[4];
static unsigned worker_count, ended_count;

static void *retain(void *data) {
    atomic_fetch_add_explicit(&((cell *)data)->references, 1, memory_order_relaxed);
    return data;
}

static void unreference(void *data) {
    cell *it = data;
    unsigned left = atomic_fetch_sub_explicit(&it->references, 1, memory_order_acq_rel) - 1;
    if (WITH(splits_decrement)) left = it->references;
    if (left == 0) free(it);
}

static void set_state(cell *it, cell_state state) {
    if (it->state == QUEUED) TAILQ_REMOVE(&queue, it, link);
    if (it->state == IDLE) TAILQ_REMOVE(&idle, it, link);
    it->state = state;
    if (state == IDLE) TAILQ_INSERT_TAIL(&idle, it, link);
    if (state != QUEUED) return;
    TAILQ_INSERT_TAIL(&queue, it, link);
    (WITH(wakes_all) ? pthread_cond_broadcast : pthread_cond_signal)(&work_arrived);
}

/* The gap that turns one critical section into two. */
static void relock_if(bool slip) {
    if (!slip) return;
    pthread_mutex_unlock(&mutex);
    pthread_mutex_lock(&mutex);
}

static void end_and_unlock(cell *it) {
    set_state(it, ENDED);
    if (WITH(locks_in_both_orders)) {
        pthread_mutex_lock(&statistics_mutex);
        pthread_mutex_unlock(&statistics_mutex);
    }
    pthread_mutex_unlock(&mutex);
    if (WITH(counts_outside_lock)) ws_note("%u tasks have ended", ++ended_count);
    ws_task_drop(it->task);
    unreference(it);
}

static void wake_by_ref(void *data) {
    cell *it = data;
    pthread_mutex_lock(&mutex);
    if (it->state == RUNNING) set_state(it, WITH(queues_while_running) ? QUEUED : NOTICED);
    if (it->state == IDLE) set_state(it, QUEUED);
    pthread_mutex_unlock(&mutex);
}

static void park(void) {
    relock_if(WITH(unlocks_before_wait));
    if (closed && !WITH(closes_without_lock)) return;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    if (WITH(timed_park))
        pthread_cond_timedwait(&work_arrived, &mutex, &until);
    else
        pthread_cond_wait(&work_arrived, &mutex);
}

/* The mutex is held before and after. */
static void poll_cell(cell *it) {
    set_state(it, RUNNING);
    pthread_mutex_unlock(&mutex);
    ws_waker waker = borrow_waker(it);
    ws_poll result = ws_task_poll(it->task, &waker);
    pthread_mutex_lock(&mutex);
    cell_state next = it->state == RUNNING ? IDLE : QUEUED;
    relock_if(WITH(settles_in_two_steps));
    if (result == WS_PENDING && !it->cancelled) {
        set_state(it, next);
        return;
    }
    end_and_unlock(it);
    pthread_mutex_lock(&mutex);
}

static void *work(void *unused) {
    pthread_mutex_lock(&mutex);
    while (!closed) {
        if (TAILQ_EMPTY(&queue)) {
            park();
            if (!WITH(waits_once) || closed) continue;
        }
        poll_cell(TAILQ_FIRST(&queue));
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void *create(void) {
    for (; worker_count < (WITH(four_workers) ? 4 : 2); worker_count++)
        pthread_create(&workers[worker_count], NULL, work, NULL);
    return NULL;
}

static void *spawn(void *self, ws_task *task) {
    (void)self;
    cell *it = malloc(sizeof *it);
    *it = (cell){.task = task, .state = NOTICED, .references = 2};
    if (WITH(locks_in_both_orders)) pthread_mutex_lock(&statistics_mutex);
    pthread_mutex_lock(&mutex);
    if (WITH(locks_in_both_orders)) pthread_mutex_unlock(&statistics_mutex);
    if (closed) {
        end_and_unlock(it);
        return it;
    }
    set_state(it, QUEUED);
    pthread_mutex_unlock(&mutex);
    return it;
}

static void cancel(void *self, void *handle) {
    (void)self;
    cell *it = handle;
    pthread_mutex_lock(&mutex);
    it->cancelled = true;
    bool at_rest = it->state == IDLE || it->state == QUEUED;
    relock_if(WITH(cancels_in_two_steps));
    if (at_rest && it->state != ENDED)
        end_and_unlock(it);
    else
        pthread_mutex_unlock(&mutex);
}

static void stop(void *self) {
    (void)self;
    if (!WITH(closes_without_lock)) pthread_mutex_lock(&mutex);
    closed = true;
    pthread_cond_broadcast(&work_arrived);
    if (!WITH(closes_without_lock)) pthread_mutex_unlock(&mutex);
    while (worker_count) pthread_join(workers[--worker_count], NULL);
    for (pthread_mutex_lock(&mutex); !TAILQ_EMPTY(&queue) || !TAILQ_EMPTY(&idle);
         pthread_mutex_lock(&mutex))
        end_and_unlock(TAILQ_EMPTY(&queue) ? TAILQ_FIRST(&idle) : TAILQ_FIRST(&queue));
    pthread_mutex_unlock(&mutex);
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {.struct_size = sizeof table,
                                      .name = "pool",
                                      .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL,
                                      .create = create,
                                      .spawn = spawn,
                                      .cancel = cancel,
                                      .release = release_handle,
                                      .shutdown = stop,
                                      .destroy = stop};
    choose_variants();
    return &table;
}

/* A thread pool: one queue and every task's state behind one mutex, and a condition variable. Each
 * slip needs a particular interleaving. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(wakes_all) X(timed_park) X(four_workers) X(short_park) X(yields_before_park)                 \
    X(block_on) X(own_timers) X(slow_to_arm) X(parks_for_a_length) X(pinned)                       \
    X(unlocks_before_wait) X(settles_in_two_steps) X(queues_while_running) X(cancels_in_two_steps) \
    X(waits_once) X(closes_without_lock) X(locks_in_both_orders) X(splits_decrement)               \
    X(counts_outside_lock)
// clang-format on
#include "../variant.h"
#include "../waker.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

typedef enum { IDLE, QUEUED, RUNNING, NOTICED, ENDED } cell_state;

typedef struct cell {
    ws_task *task;
    cell_state state;
    const void *worker; /* Its own, if tasks are pinned. */
    bool cancelled, dropped;
    atomic_uint references;
    TAILQ_ENTRY(cell) link;
} cell;

typedef struct timer {
    uint64_t deadline_ns;
    ws_waker waker;
    LIST_ENTRY(timer) link;
} timer;

enum { SECOND = 1000000000 };

/* Static, so that it outlives every waker. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t statistics_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, cell) queue = TAILQ_HEAD_INITIALIZER(queue);
static TAILQ_HEAD(, cell) idle = TAILQ_HEAD_INITIALIZER(idle);
static pthread_cond_t task_ended = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, timer) timers;
static bool timers_are_watched;
static atomic_bool closed;
static pthread_t workers[4];
static char worker_names[4];
static unsigned worker_count, spawned_count, ended_count;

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
    (WITH(wakes_all) || WITH(pinned) ? pthread_cond_broadcast : pthread_cond_signal)(&work_arrived);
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
    if (WITH(block_on)) {
        pthread_mutex_lock(&mutex);
        it->dropped = true;
        pthread_cond_signal(&task_ended);
        pthread_mutex_unlock(&mutex);
    }
    unreference(it);
}

static void wake_by_ref(void *data) {
    cell *it = data;
    pthread_mutex_lock(&mutex);
    if (it->state == RUNNING) set_state(it, WITH(queues_while_running) ? QUEUED : NOTICED);
    if (it->state == IDLE) set_state(it, QUEUED);
    pthread_mutex_unlock(&mutex);
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void wake_after(void *self, uint64_t delay_ns, ws_waker waker) {
    (void)self;
    timer *added = malloc(sizeof *added);
    if (WITH(slow_to_arm)) nanosleep(&(struct timespec){.tv_nsec = SECOND / 2}, NULL);
    *added = (timer){.deadline_ns = now_ns() + delay_ns, .waker = waker};
    pthread_mutex_lock(&mutex);
    timer *before = NULL;
    for (timer *next = LIST_FIRST(&timers); next && next->deadline_ns < added->deadline_ns;
         next = LIST_NEXT(next, link))
        before = next;
    if (before)
        LIST_INSERT_AFTER(before, added, link);
    else
        LIST_INSERT_HEAD(&timers, added, link);
    /* The workers that are parked may have to get up sooner now. */
    if (!before) pthread_cond_broadcast(&work_arrived);
    pthread_mutex_unlock(&mutex);
}

/* The mutex is held before and after. Returns false if no timer is due by then. */
static bool fire_timer(uint64_t by_ns) {
    timer *first = LIST_FIRST(&timers);
    if (!first || first->deadline_ns > by_ns) return false;
    LIST_REMOVE(first, link);
    pthread_mutex_unlock(&mutex);
    (closed ? first->waker.vtable->drop : first->waker.vtable->wake)(first->waker.data);
    free(first);
    pthread_mutex_lock(&mutex);
    return true;
}

static void wait_until(uint64_t until_ns) {
    struct timespec until = {(time_t)(until_ns / SECOND), (long)(until_ns % SECOND)};
    pthread_cond_timedwait(&work_arrived, &mutex, &until);
}

/* As in tokio, one worker waits for the timers, and works out for how long a little beforehand. */
static void watch_timers(uint64_t until_ns) {
    uint64_t from_ns = now_ns();
    timers_are_watched = true;
    relock_if(true);
    const timer *first = LIST_FIRST(&timers);
    if (!closed && TAILQ_EMPTY(&queue) && first && first->deadline_ns == until_ns)
        wait_until(until_ns + (now_ns() - from_ns));
    timers_are_watched = false;
}

static void park(void) {
    relock_if(WITH(unlocks_before_wait));
    for (int i = 0; WITH(yields_before_park) && i < 3; i++) {
        pthread_mutex_unlock(&mutex);
        sched_yield();
        pthread_mutex_lock(&mutex);
        if (!TAILQ_EMPTY(&queue)) return;
    }
    if (closed && !WITH(closes_without_lock)) return;
    uint64_t until_ns = LIST_EMPTY(&timers) ? 0 : LIST_FIRST(&timers)->deadline_ns;
    if (until_ns && WITH(parks_for_a_length) && !timers_are_watched) {
        watch_timers(until_ns);
        return;
    }
    if (WITH(parks_for_a_length)) until_ns = 0;
    if (WITH(timed_park)) until_ns = now_ns() + SECOND;
    if (WITH(short_park)) until_ns = now_ns() + SECOND / 100;
    if (until_ns)
        wait_until(until_ns);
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

static cell *next_for(const void *worker) {
    cell *it = TAILQ_FIRST(&queue);
    while (it && WITH(pinned) && it->worker != worker) it = TAILQ_NEXT(it, link);
    return it;
}

static void *work(void *worker) {
    pthread_mutex_lock(&mutex);
    while (!closed) {
        if (!LIST_EMPTY(&timers) && fire_timer(now_ns())) continue;
        if (!next_for(worker)) {
            park();
            if (!WITH(waits_once) || closed) continue;
        }
        poll_cell(next_for(worker));
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void *create(void) {
    for (; worker_count < (WITH(four_workers) ? 4 : 2); worker_count++)
        pthread_create(&workers[worker_count], NULL, work, &worker_names[worker_count]);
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
    it->worker = &worker_names[spawned_count++ % 2];
    set_state(it, QUEUED);
    pthread_mutex_unlock(&mutex);
    return it;
}

static void block_on(void *self, ws_task *root) {
    cell *it = spawn(self, root);
    pthread_mutex_lock(&mutex);
    while (!it->dropped) pthread_cond_wait(&task_ended, &mutex);
    pthread_mutex_unlock(&mutex);
    unreference(it);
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
    while (fire_timer(UINT64_MAX)) continue;
    pthread_mutex_unlock(&mutex);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {.struct_size = sizeof table,
                                .name = "pool",
                                .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL,
                                .create = create,
                                .spawn = spawn,
                                .cancel = cancel,
                                .release = release_handle,
                                .shutdown = stop,
                                .destroy = stop};
    choose_variants();
    if (WITH(block_on)) table.block_on = block_on;
    if (WITH(own_timers) || WITH(slow_to_arm) || WITH(parks_for_a_length))
        table.wake_after = wake_after;
    return &table;
}

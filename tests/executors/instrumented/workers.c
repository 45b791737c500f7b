/* A pool whose own threads make the callbacks, for posted jobs or sources, and for timers. */
#define VARIANTS(X)                                                                                \
    X(sources)                                                                                     \
    X(no_timers)                                                                                   \
    X(dawdles)                                                                                     \
    X(one_worker)                                                                                  \
    X(runs_leftovers)                                                                              \
    X(unlocks_before_wait)                                                                         \
    X(posts_without_lock)                                                                          \
    X(unlinks_after_job)                                                                           \
    X(queues_while_running)                                                                        \
    X(local_declared)
#include "../variant.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

enum { WORKERS = 2, SECOND_NS = 1000000000 };

/* A job, a source or a timer. The queue is in order of `due_ns`. */
typedef struct item {
    TAILQ_ENTRY(item) link;
    ws_callback *callback;
    uint64_t due_ns;
    int running;
    bool wanted, queued, freed;
} item;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(item_list, item) queue;
    pthread_t workers[WORKERS];
    bool closed;
} pool;

static int worker_count(void) {
    return WITH(one_worker) ? 1 : WORKERS;
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static void enqueue(pool *p, item *it) {
    item *before = TAILQ_LAST(&p->queue, item_list);
    while (before && before->due_ns > it->due_ns) before = TAILQ_PREV(before, item_list, link);
    if (before)
        TAILQ_INSERT_AFTER(&p->queue, before, it, link);
    else
        TAILQ_INSERT_HEAD(&p->queue, it, link);
    it->queued = true;
}

static void dequeue(pool *p, item *it) {
    if (it->queued) TAILQ_REMOVE(&p->queue, it, link);
    it->queued = false;
}

static void call_unlocked(pool *p, item *it) {
    if (!WITH(unlinks_after_job)) dequeue(p, it);
    it->wanted = false;
    it->running++;
    pthread_mutex_unlock(&p->lock);
    for (int i = 0; WITH(dawdles) && i < 2000; i++) now_ns();
    ws_callback_run(it->callback);
    pthread_mutex_lock(&p->lock);
    if (WITH(unlinks_after_job)) dequeue(p, it);
    if (--it->running) return;
    if (it->freed && !it->queued)
        free(it);
    else if (it->wanted && !it->queued)
        enqueue(p, it);
}

static void *work(void *self) {
    pool *p = self;
    pthread_mutex_lock(&p->lock);
    while (!p->closed || (WITH(runs_leftovers) && !TAILQ_EMPTY(&p->queue))) {
        item *it = TAILQ_FIRST(&p->queue);
        if (!it) {
            if (WITH(unlocks_before_wait)) {
                pthread_mutex_unlock(&p->lock);
                pthread_mutex_lock(&p->lock);
            }
            if (!p->closed) pthread_cond_wait(&p->changed, &p->lock);
        } else if (it->due_ns > now_ns()) {
            struct timespec due = {(time_t)(it->due_ns / SECOND_NS),
                                   (long)(it->due_ns % SECOND_NS)};
            pthread_cond_timedwait(&p->changed, &p->lock, &due);
        } else {
            call_unlocked(p, it);
        }
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

static void *create(void) {
    pool *p = malloc(sizeof *p);
    *p = (pool){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&p->queue);
    for (int i = 0; i < worker_count(); i++) pthread_create(&p->workers[i], NULL, work, p);
    return p;
}

static void *item_new(void *self, ws_callback *callback) {
    (void)self;
    item *it = malloc(sizeof *it);
    *it = (item){.callback = callback};
    return it;
}

static void want(pool *p, item *it, uint64_t delay_ns) {
    if (!WITH(posts_without_lock)) pthread_mutex_lock(&p->lock);
    if (!it->wanted) {
        it->wanted = true;
        it->due_ns = now_ns() + delay_ns;
        if (!it->running || WITH(queues_while_running)) enqueue(p, it);
    }
    pthread_cond_broadcast(&p->changed);
    if (!WITH(posts_without_lock)) pthread_mutex_unlock(&p->lock);
}

static void timer_start(void *self, void *timer, uint64_t delay_ns) {
    want(self, timer, delay_ns);
}

static void source_signal(void *self, void *source) {
    want(self, source, 0);
}

static void post(void *self, ws_callback *callback) {
    item *it = item_new(self, callback);
    it->freed = true; /* Once it has run. */
    want(self, it, 0);
}

static void item_free(void *self, void *object) {
    pool *p = self;
    item *it = object;
    pthread_mutex_lock(&p->lock);
    dequeue(p, it);
    it->freed = true;
    if (!it->running) free(it);
    pthread_mutex_unlock(&p->lock);
}

static void destroy(void *self) {
    pool *p = self;
    pthread_mutex_lock(&p->lock);
    p->closed = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    for (int i = 0; i < worker_count(); i++) pthread_join(p->workers[i], NULL);
    for (item *it = TAILQ_FIRST(&p->queue), *next = NULL; it; it = next) {
        next = TAILQ_NEXT(it, link);
        free(it);
    }
    free(p);
}

const ws_loop *wakesim_loop(void) {
    static ws_loop table = {.struct_size = sizeof table,
                            .name = "workers",
                            .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL,
                            .create = create,
                            .destroy = destroy};
    choose_variants();
    if (WITH(local_declared)) table.flags |= WS_LOCAL_TASKS;
    if (WITH(sources)) {
        table.source_new = item_new;
        table.source_signal = source_signal;
        table.source_free = item_free;
    } else {
        table.post = post;
    }
    if (!WITH(no_timers)) {
        table.timer_new = item_new;
        table.timer_start = timer_start;
        table.timer_free = item_free;
    }
    return &table;
}

/* A pool that starts its one worker on demand, and retires it after a minute without a job. */
#define VARIANTS(X)                                                                                \
    X(retires_unchecked)                                                                           \
    X(relaxed_slots)
#include "../variant.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { SLOTS = 4096, KEEP_ALIVE_SECONDS = 60 };

/* Posts take the lock. The worker takes it only to park. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    pthread_t worker;
    bool has_worker, must_join, closed;
    size_t head, tail;
    ws_callback *_Atomic slots[SLOTS];
} pool;

static ws_callback *take(pool *p) {
    ws_callback *job =
        atomic_exchange_explicit(&p->slots[p->head % SLOTS], NULL,
                                 WITH(relaxed_slots) ? memory_order_relaxed : memory_order_acquire);
    p->head += job != NULL;
    return job;
}

/* Returns whether there is a job. */
static bool park(pool *p) {
    struct timespec end = {time(NULL) + KEEP_ALIVE_SECONDS, 0};
    bool expired = false;
    pthread_mutex_lock(&p->lock);
    while (p->head == p->tail && !p->closed && !expired)
        expired = pthread_cond_timedwait(&p->posted, &p->lock, &end) == ETIMEDOUT;
    bool stays = p->head != p->tail && !p->closed && !(expired && WITH(retires_unchecked));
    p->has_worker = stays;
    pthread_mutex_unlock(&p->lock);
    return stays;
}

static void *work(void *self) {
    do
        for (ws_callback *job = take(self); job; job = take(self)) ws_callback_run(job);
    while (park(self));
    return NULL;
}

static void *create(void) {
    pool *p = calloc(1, sizeof *p);
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->posted, NULL);
    return p;
}

static void post(void *self, ws_callback *job) {
    pool *p = self;
    pthread_mutex_lock(&p->lock);
    atomic_store_explicit(&p->slots[p->tail++ % SLOTS], job, memory_order_release);
    pthread_cond_signal(&p->posted);
    if (!p->has_worker) {
        if (p->must_join) pthread_join(p->worker, NULL);
        p->has_worker = p->must_join = true;
        pthread_create(&p->worker, NULL, work, p);
    }
    pthread_mutex_unlock(&p->lock);
}

static void destroy(void *self) {
    pool *p = self;
    pthread_mutex_lock(&p->lock);
    p->closed = true;
    pthread_cond_signal(&p->posted);
    pthread_mutex_unlock(&p->lock);
    if (p->must_join) pthread_join(p->worker, NULL);
    pthread_cond_destroy(&p->posted);
    pthread_mutex_destroy(&p->lock);
    free(p);
}

const ws_loop *wakesim_loop(void) {
    static const ws_loop table = {.struct_size = sizeof table,
                                  .name = "elastic",
                                  .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL,
                                  .max_live_tasks = SLOTS / 2,
                                  .create = create,
                                  .post = post,
                                  .destroy = destroy};
    choose_variants();
    return &table;
}

/* A queue behind a mutex, used from one thread. Calling a task while the mutex is held is safe only
 * if the mutex is recursive. */
#define VARIANTS(X) X(recursive_mutex) X(drops_under_lock) X(early_return_keeps_lock)
#include "../../executors/job_waker.h"
#include "variant.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static inline void schedule(job *it) {
    pthread_mutex_lock(&mutex);
    push_back(it);
    pthread_mutex_unlock(&mutex);
}

static inline bool poll_next(executor *self) {
    pthread_mutex_lock(&mutex);
    job *it = pop_front(self);
    pthread_mutex_unlock(&mutex);
    return take_turn(it);
}

static void cancel(void *self, void *handle) {
    if (!handle) return;
    bool holds_lock = WITH(recursive_mutex) || WITH(drops_under_lock);
    pthread_mutex_lock(&mutex);
    if (WITH(early_return_keeps_lock) && ((job *)handle)->cancelled) return;
    if (!holds_lock) pthread_mutex_unlock(&mutex);
    local_cancel(self, handle);
    if (holds_lock) pthread_mutex_unlock(&mutex);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {LOCAL_EXECUTOR, .name = "locked", .fairness = WS_FAIR_ROUND_ROBIN};
    choose_variants();
    table.cancel = cancel;
    if (WITH(recursive_mutex)) mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return &table;
}

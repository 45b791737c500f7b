#include "os/sync.h"
#include "world/fault.h"
#include "world/race.h"
#include "world/vector_clock.h"

/* A newcomer may take the mutex before a woken waiter does, but not time after time. */
enum { LOSSES_MAX = 3 };
enum { LOCKING, TRYING, UNLOCKING }; /* Tells steps apart. */

static const char A_MUTEX[] = "A mutex";

struct __attribute__((may_alias)) ws_mutex {
    uint32_t owner; /* A thread's number plus one, as is the heir. */
    uint32_t depth; /* Beyond the first lock. */
    ws_handover released;
    uint32_t waiters;
    int kind;
    uint32_t heir;
};
WS_OVERLAY(ws_mutex, pthread_mutex_t);
_Static_assert(offsetof(ws_mutex, kind) == offsetof(pthread_mutex_t, __data.__kind),
               "initialisers");

void ws_mutex_init(ws_mutex *mutex, int kind) {
    ws_sync_init(mutex);
    mutex->kind = kind;
}

static bool is_usable(const ws_mutex *mutex) {
    return (unsigned)mutex->kind <= PTHREAD_MUTEX_ADAPTIVE_NP;
}

static WS_INLINE int take(ws_mutex *mutex) {
    mutex->owner = ws_threads.current + 1;
    ws_handover_acquire(&mutex->released);
    return 0;
}

static int take_again(ws_mutex *mutex) {
    mutex->depth++;
    return 0;
}

static WS_INLINE int contend(ws_mutex *mutex, ws_timeout timeout) {
    uint32_t self = ws_threads.current + 1;
    if (!is_usable(mutex)) return EINVAL;
    if (mutex->owner == self && mutex->kind == PTHREAD_MUTEX_RECURSIVE) return take_again(mutex);
    if (mutex->owner == self && mutex->kind == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
    if (!ws_timeout_valid(timeout)) return EINVAL;
    for (uint32_t losses = 0;; losses++) {
        if (losses >= LOSSES_MAX && !mutex->heir) mutex->heir = self;
        bool inherits = mutex->heir == self;
        mutex->waiters++;
        bool woken = ws_thread_wait_for_holder(mutex, ws_timeout_deadline(timeout),
                                               "a mutex held by", &mutex->owner);
        ws_sync_check(mutex, A_MUTEX);
        mutex->waiters--;
        if (!mutex->owner || (inherits && mutex->owner == self)) return take(mutex);
        if (woken) continue;
        if (inherits) mutex->heir = 0;
        return ETIMEDOUT;
    }
}

WS_INLINE int ws_mutex_lock(ws_mutex *mutex, ws_timeout timeout, uintptr_t caller) {
    /* Blocking is a choice of thread too, and one just before it would only repeat that. */
    if (mutex->owner && !mutex->kind && !timeout.time)
        ws_step_is_pending(mutex, caller);
    else
        ws_step(mutex, LOCKING, caller);
    ws_sync_check(mutex, A_MUTEX);
    return WS_LIKELY(!mutex->owner && is_usable(mutex)) ? take(mutex) : contend(mutex, timeout);
}

int ws_mutex_try(ws_mutex *mutex, uintptr_t caller) {
    ws_sync_step(mutex, A_MUTEX, TRYING, caller);
    if (!is_usable(mutex)) return EINVAL;
    if (!mutex->owner) return take(mutex);
    bool again = mutex->owner == ws_threads.current + 1 && mutex->kind == PTHREAD_MUTEX_RECURSIVE;
    return again ? take_again(mutex) : EBUSY;
}

WS_INLINE int ws_mutex_release(ws_mutex *mutex) {
    if (WS_UNLIKELY(mutex->kind)) {
        if (!is_usable(mutex)) return EINVAL;
        if (mutex->kind != PTHREAD_MUTEX_ADAPTIVE_NP && mutex->owner != ws_threads.current + 1)
            return EPERM;
        if (mutex->depth) {
            mutex->depth--;
            return 0;
        }
    }
    if (WS_UNLIKELY(!mutex->owner)) ws_crash("unlock", "A mutex was unlocked that no thread held.");
    ws_handover_replace(&mutex->released);
    mutex->owner = mutex->heir;
    mutex->heir = 0;
    if (mutex->waiters) ws_thread_wake_some(mutex, mutex->owner ? UINT32_MAX : 1);
    return 0;
}

WS_INLINE int ws_mutex_unlock(ws_mutex *mutex, uintptr_t caller) {
    ws_sync_step(mutex, A_MUTEX, UNLOCKING, caller);
    int error = ws_mutex_release(mutex);
    ws_sync_step_after(caller);
    return error;
}

static int model_pthread_mutex_init(ws_mutex *mutex, const pthread_mutexattr_t *attributes) {
    int kind = PTHREAD_MUTEX_NORMAL;
    int robust = 0;
    if (attributes) {
        pthread_mutexattr_gettype(attributes, &kind);
        pthread_mutexattr_getrobust(attributes, &robust);
    }
    if (robust) ws_unmodelled("pthread_mutex_init for a robust mutex", NULL);
    ws_mutex_init(mutex, kind);
    return 0;
}

static int model_pthread_mutex_destroy(ws_mutex *mutex) {
    ws_heap_check(mutex, "written to");
    return mutex->owner ? EBUSY : ws_sync_destroy(mutex, WS_CALLER);
}

static int model_pthread_mutex_lock(ws_mutex *mutex) {
    return ws_mutex_lock(mutex, WS_UNTIMED, WS_CALLER);
}

static int model_pthread_mutex_clocklock(ws_mutex *mutex, clockid_t clock,
                                         const struct timespec *time) {
    return ws_mutex_lock(mutex, (ws_timeout){clock, time}, WS_CALLER);
}

static int model_pthread_mutex_timedlock(ws_mutex *mutex, const struct timespec *time) {
    return model_pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

static int model_pthread_mutex_trylock(ws_mutex *mutex) {
    return ws_mutex_try(mutex, WS_CALLER);
}

static int model_pthread_mutex_unlock(ws_mutex *mutex) {
    return ws_mutex_unlock(mutex, WS_CALLER);
}

/* A spin lock is only its owner's number plus one. Waiting for it comes to the same as spinning. */
static int model_pthread_spin_init(uint32_t *lock) {
    *lock = 0;
    return 0;
}

static int model_pthread_spin_trylock(uint32_t *lock) {
    ws_word_step(lock, TRYING, WS_CALLER);
    if (*lock) return EBUSY;
    *lock = ws_threads.current + 1;
    ws_race_acquire_at(lock);
    return 0;
}

static int model_pthread_spin_lock(uint32_t *lock) {
    while (model_pthread_spin_trylock(lock))
        ws_thread_wait_for_holder(lock, WS_NEVER, "a spin lock held by", lock);
    return 0;
}

static int model_pthread_spin_unlock(uint32_t *lock) {
    ws_word_step(lock, UNLOCKING, WS_CALLER);
    ws_race_release_at(lock);
    *lock = 0;
    ws_thread_wake_all(lock);
    ws_sync_step_after(WS_CALLER);
    return 0;
}

const ws_import ws_mutex_imports[] = {WS_MODEL(pthread_mutex_init),
                                      WS_MODEL(pthread_mutex_destroy),
                                      WS_MODEL(pthread_mutex_lock),
                                      WS_MODEL(pthread_mutex_clocklock),
                                      WS_MODEL(pthread_mutex_timedlock),
                                      WS_MODEL(pthread_mutex_trylock),
                                      WS_MODEL(pthread_mutex_unlock),
                                      WS_MODEL(pthread_spin_init),
                                      WS_MODEL_AS(pthread_spin_destroy, ws_os_succeed),
                                      WS_MODEL(pthread_spin_trylock),
                                      WS_MODEL(pthread_spin_lock),
                                      WS_MODEL(pthread_spin_unlock),
                                      {0}};

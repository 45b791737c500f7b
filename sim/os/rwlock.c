/* Read-write locks. Readers go first, as is glibc's default. */
#include "os/sync.h"

typedef struct __attribute__((may_alias)) {
    uint32_t writer; /* A thread's number plus one. */
    uint32_t readers;
    ws_handover written, read;
} rwlock;
WS_OVERLAY(rwlock, pthread_rwlock_t);

static bool try_take(rwlock *lock, bool writes) {
    ws_sync_check(lock, "A read-write lock");
    if (lock->writer || (writes && lock->readers)) return false;
    ws_handover_acquire(&lock->written);
    if (writes) {
        ws_handover_acquire(&lock->read);
        lock->writer = ws_threads.current + 1;
    } else {
        lock->readers++;
    }
    return true;
}

static int take(rwlock *lock, bool writes, ws_timeout timeout, uintptr_t caller) {
    if (!ws_timeout_valid(timeout)) return EINVAL;
    ws_step(lock, writes, caller);
    while (!try_take(lock, writes)) {
        if (lock->writer == ws_threads.current + 1) return EDEADLK;
        const char *what =
            lock->writer ? "a read-write lock held by" : "the readers of a read-write lock";
        if (!ws_thread_wait_for_holder(lock, ws_timeout_deadline(timeout), what, &lock->writer))
            return ETIMEDOUT;
    }
    return 0;
}

#define LOCKS(side, writes)                                                                        \
    static int model_pthread_rwlock_##side##lock(rwlock *lock) {                                   \
        return take(lock, writes, WS_UNTIMED, WS_CALLER);                                          \
    }                                                                                              \
    static int model_pthread_rwlock_timed##side##lock(rwlock *lock, const struct timespec *time) { \
        return take(lock, writes, (ws_timeout){CLOCK_REALTIME, time}, WS_CALLER);                  \
    }                                                                                              \
    static int model_pthread_rwlock_clock##side##lock(rwlock *lock, clockid_t clock,               \
                                                      const struct timespec *time) {               \
        return take(lock, writes, (ws_timeout){clock, time}, WS_CALLER);                           \
    }                                                                                              \
    static int model_pthread_rwlock_try##side##lock(rwlock *lock) {                                \
        ws_step(lock, writes, WS_CALLER);                                                          \
        return try_take(lock, writes) ? 0 : EBUSY;                                                 \
    }
LOCKS(rd, false)
LOCKS(wr, true)

static int model_pthread_rwlock_unlock(rwlock *lock) {
    ws_sync_step(lock, "A read-write lock", 2, WS_CALLER);
    if (lock->writer == ws_threads.current + 1) {
        ws_handover_release(&lock->written);
        lock->writer = 0;
    } else if (lock->readers) {
        ws_handover_release(&lock->read);
        lock->readers--;
    } else {
        return EPERM;
    }
    if (!lock->readers) ws_thread_wake_all(lock);
    ws_sync_step_after(WS_CALLER);
    return 0;
}

static int model_pthread_rwlock_init(rwlock *lock) {
    ws_sync_init(lock);
    return 0;
}

const ws_import ws_rwlock_imports[] = {
    WS_MODEL(pthread_rwlock_init),        WS_MODEL_AS(pthread_rwlock_destroy, ws_os_destroy),
    WS_MODEL(pthread_rwlock_rdlock),      WS_MODEL(pthread_rwlock_timedrdlock),
    WS_MODEL(pthread_rwlock_clockrdlock), WS_MODEL(pthread_rwlock_tryrdlock),
    WS_MODEL(pthread_rwlock_wrlock),      WS_MODEL(pthread_rwlock_timedwrlock),
    WS_MODEL(pthread_rwlock_clockwrlock), WS_MODEL(pthread_rwlock_trywrlock),
    WS_MODEL(pthread_rwlock_unlock),      {0}};

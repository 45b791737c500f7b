/* Semaphores and barriers. */
#include "os/sync.h"

#include <limits.h>
#include <semaphore.h>

typedef struct __attribute__((may_alias)) {
    uint32_t value;
    ws_handover posted;
} semaphore;
WS_OVERLAY(semaphore, sem_t);

typedef struct __attribute__((may_alias)) {
    uint32_t count, arrived;
    ws_handover arrivals;
} barrier;
WS_OVERLAY(barrier, pthread_barrier_t);

static int model_sem_init(semaphore *self, int shared, unsigned value) {
    (void)shared;
    if (value > SEM_VALUE_MAX) return ws_os_fail(EINVAL);
    ws_sync_init(self);
    self->value = value;
    return 0;
}

static bool try_take(semaphore *self) {
    ws_sync_check(self, "A semaphore");
    if (!self->value) return false;
    self->value--;
    ws_handover_acquire(&self->posted);
    return true;
}

static int take(semaphore *self, ws_timeout timeout, uintptr_t caller) {
    if (!ws_timeout_valid(timeout)) return ws_os_fail(EINVAL);
    ws_step(self, self->value, caller);
    while (!try_take(self))
        if (!ws_thread_wait(self, ws_timeout_deadline(timeout), "a semaphore"))
            return ws_os_fail(ETIMEDOUT);
    return 0;
}

static int model_sem_wait(semaphore *self) {
    return take(self, WS_UNTIMED, WS_CALLER);
}

static int model_sem_timedwait(semaphore *self, const struct timespec *time) {
    return take(self, (ws_timeout){CLOCK_REALTIME, time}, WS_CALLER);
}

static int model_sem_clockwait(semaphore *self, clockid_t clock, const struct timespec *time) {
    return take(self, (ws_timeout){clock, time}, WS_CALLER);
}

static int model_sem_trywait(semaphore *self) {
    ws_step(self, self->value, WS_CALLER);
    return try_take(self) ? 0 : ws_os_fail(EAGAIN);
}

static int model_sem_post(semaphore *self) {
    ws_sync_step(self, "A semaphore", ~(uint64_t)self->value, WS_CALLER);
    if (self->value == SEM_VALUE_MAX) return ws_os_fail(EOVERFLOW);
    self->value++;
    ws_handover_release(&self->posted);
    ws_thread_wake_some(self, 1);
    ws_sync_step_after(WS_CALLER);
    return 0;
}

static int model_sem_getvalue(semaphore *self, int *value) {
    ws_sync_step(self, "A semaphore", self->value, WS_CALLER);
    ws_handover_acquire(&self->posted);
    *value = (int)self->value;
    return 0;
}

static int model_pthread_barrier_init(barrier *self, const void *attributes, unsigned count) {
    (void)attributes;
    if (!count || count >= INT_MAX) return EINVAL;
    ws_sync_init(self);
    self->count = count;
    return 0;
}

static int model_pthread_barrier_wait(barrier *self) {
    ws_sync_step(self, "A barrier", self->arrived, WS_CALLER);
    ws_handover_release(&self->arrivals);
    /* A copy, since the first to leave may destroy the barrier or come round again. */
    ws_handover arrivals = self->arrivals;
    bool last = ++self->arrived == self->count;
    if (last) {
        self->arrived = self->arrivals = 0;
        ws_thread_wake_all(self);
        ws_step(NULL, 0, WS_CALLER);
    } else {
        ws_thread_wait(self, WS_NEVER, "a barrier");
    }
    ws_handover_acquire(&arrivals);
    return last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

const ws_import ws_counters_imports[] = {WS_MODEL(sem_init),
                                         WS_MODEL_AS(sem_destroy, ws_os_destroy),
                                         WS_MODEL(sem_wait),
                                         WS_MODEL(sem_timedwait),
                                         WS_MODEL(sem_clockwait),
                                         WS_MODEL(sem_trywait),
                                         WS_MODEL(sem_post),
                                         WS_MODEL(sem_getvalue),
                                         WS_MODEL(pthread_barrier_init),
                                         WS_MODEL_AS(pthread_barrier_destroy, ws_os_destroy),
                                         WS_MODEL(pthread_barrier_wait),
                                         {0}};

/* What the models of threads and their synchronisation share. Each object keeps its state in its
 * own bytes, laid out so that glibc's static initialisers still work. */
#pragma once

#include "os/clocks.h"
#include "os/model.h"
#include "world/heap_fault.h"
#include "world/scheduler.h"

#include <pthread.h>

/* What a mutex, a condition variable and their kin have in common. */
typedef struct __attribute__((may_alias)) {
    char state[24];
    uint64_t tombstone; /* 0 for as long as it may be used. */
} ws_sync_object;

/* Declares `type` as our view of the state in libc's `real`. */
#define WS_OVERLAY(type, real)                                                                     \
    _Static_assert(sizeof(type) <= offsetof(ws_sync_object, tombstone) &&                          \
                       sizeof(ws_sync_object) <= sizeof(real),                                     \
                   #real " is too small")

static inline void ws_sync_init(void *object) {
    ws_heap_check(object, "written to");
    *(ws_sync_object *)object = (ws_sync_object){0};
}

/* Both return 0. The second stands in for libc's functions. */
int ws_sync_destroy(void *object, uintptr_t caller);
int ws_os_destroy(void *object);

void ws_sync_check_closely(const ws_sync_object *object, const char *what);

/* Ends the run if the object has been freed or destroyed. `what` begins a sentence. */
static WS_INLINE void ws_sync_check(const void *object, const char *what) {
    ws_heap_check(object, "used for synchronisation");
    if (WS_UNLIKELY(((const ws_sync_object *)object)->tombstone))
        ws_sync_check_closely(object, what);
}

/* When to give up waiting. */
typedef struct {
    clockid_t clock;
    const struct timespec *time; /* NULL for never. */
} ws_timeout;

#define WS_UNTIMED ((ws_timeout){CLOCK_REALTIME, NULL})

static inline bool ws_timeout_valid(ws_timeout timeout) {
    return !timeout.time || (ws_timespec_valid(timeout.time) &&
                             (timeout.clock == CLOCK_REALTIME || timeout.clock == CLOCK_MONOTONIC));
}

static inline uint64_t ws_timeout_deadline(ws_timeout timeout) {
    return timeout.time ? ws_deadline_at(timeout.clock, timeout.time) : WS_NEVER;
}

/* The scheduling step before an operation on the object. */
static WS_INLINE void ws_sync_step(const void *object, const char *what, uint64_t state,
                                   uintptr_t caller) {
    ws_step(object, state, caller);
    ws_sync_check(object, what);
}

/* The same for one that is too small to keep a record of its destruction. */
static inline void ws_word_step(const void *object, uint64_t state, uintptr_t caller) {
    ws_step(object, state, caller);
    ws_heap_check(object, "used for synchronisation");
}

/* After an operation that lets others go on. Uninstrumented code has no later step at which they
 * could overtake it. */
static WS_INLINE void ws_sync_step_after(uintptr_t caller) {
    if (WS_UNLIKELY(ws_scheduler.coarse)) ws_step(NULL, 0, caller);
}

bool ws_happens_spuriously(void); /* A choice, and rarely true. */

/* These return 0 or an error number, as the pthread functions do. */
typedef struct ws_mutex ws_mutex;
void ws_mutex_init(ws_mutex *mutex, int kind);
int ws_mutex_lock(ws_mutex *mutex, ws_timeout timeout, uintptr_t caller);
int ws_mutex_try(ws_mutex *mutex, uintptr_t caller);
int ws_mutex_unlock(ws_mutex *mutex, uintptr_t caller);
int ws_mutex_release(ws_mutex *mutex); /* Without a step. */

typedef struct ws_condition ws_condition;
int ws_condition_init(ws_condition *condition, const pthread_condattr_t *attributes);
int ws_condition_wait(ws_condition *condition, ws_mutex *mutex, ws_timeout timeout,
                      uintptr_t caller);
int ws_condition_destroy(ws_condition *condition);
int ws_condition_wake(ws_condition *condition, uint32_t most, uintptr_t caller);

/* Returns a count, or a negative error number. */
long ws_futex(uint32_t *word, int operation, uint32_t value, const struct timespec *time,
              uint32_t third, uintptr_t caller);

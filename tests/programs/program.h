/* For programs that hold several small cases, of which the first argument names one. */
#pragma once

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { THREADS_MAX = 128 };

#define SHAPE(name)                                                                                \
    void name(void);                                                                               \
    void name(void)

#define THREAD(name)                                                                               \
    static void name##_body(void);                                                                 \
    static void *name(void *unused) {                                                              \
        name##_body();                                                                             \
        return unused;                                                                             \
    }                                                                                              \
    static void name##_body(void)

#define LOCKED(mutex, action)                                                                      \
    (pthread_mutex_lock(mutex), (void)(action), pthread_mutex_unlock(mutex))

static pthread_t started[THREADS_MAX];
static int started_count;

static inline void start(void *(*function)(void *)) {
    assert(started_count < THREADS_MAX);
    pthread_create(&started[started_count++], NULL, function, NULL);
}

static inline void join_all(void) {
    while (started_count) pthread_join(started[--started_count], NULL);
}

static inline void run_shape(const char *name) {
    void (*shape)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    assert(shape);
    shape();
}

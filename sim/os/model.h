/* What the parts of the libc model share. Each part lists its imports in a table. */
#pragma once

#include "world/arena.h"
#include "world/image.h"

#include <errno.h>

// clang-format off
#define WS_MODELS(X) \
    X(memory) X(streams) X(process) X(environment) X(signal) X(clocks) X(random) \
    X(strings) X(atomics_library) X(threads) X(keys) X(mutex) X(condition) X(rwlock) X(counters) \
    X(once) X(atomics) X(c11) X(syscall) X(descriptor) X(real_file) X(io) X(pipe) \
    X(eventfd) X(timerfd) X(poll) X(epoll) X(unmodelled)
// clang-format on

#define WS_DECLARE_MODEL(part) extern const ws_import ws_##part##_imports[];
WS_MODELS(WS_DECLARE_MODEL)

/* Entries of such a table, which ends with {0}. */
#define WS_MODEL(name)                                                                             \
    { #name, (void *)model_##name }
#define WS_MODEL_AS(name, function)                                                                \
    { #name, (void *)(function) }

/* For a call that has nothing to do in the simulation, and succeeds. */
int ws_os_succeed(void);

/* Sets errno, and returns -1. */
static inline int ws_os_fail(int error) {
    errno = error;
    return -1;
}

/* A failure of the kind that the pthread functions return, as the kind that sets errno. */
static inline int ws_os_status(int error) {
    return error ? ws_os_fail(error) : 0;
}

/* The body of a variadic function that passes `arguments` on to a call which returns int. */
#define WS_RETURN_WITH_ARGUMENTS(last, call)                                                       \
    va_list arguments;                                                                             \
    va_start(arguments, last);                                                                     \
    int returned = (call);                                                                         \
    va_end(arguments);                                                                             \
    return returned

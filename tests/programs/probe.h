/* Probes print what libc does. Each runs under real glibc and in the simulation, and the two texts
 * must be equal. Nothing printed may depend on the schedule or on how long anything takes. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <time.h>

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

/* For a call that sets errno. */
#define TRY(call) show_outcome(#call, (long)(call))

static inline void show_outcome(const char *call, long result) {
    printf("%s: %ld, errno %d\n", call, result, result < 0 ? errno : 0);
}

static inline const struct timespec *soon(clockid_t clock) {
    static _Thread_local struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += 1000000;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return &time;
}

static const struct timespec bad_time = {0, 1000000000};

#include "os/clocks.h"

#include "core/words.h"
#include "os/model.h"
#include "world/spin.h"

#include <sys/time.h>
#include <unistd.h>

/* Libraries take a time of zero for "unset", so no clock starts there. */
#define BOOTED_NS (1000 * WS_SECOND)
#define EPOCH_NS (1700000000 * WS_SECOND)
#define FOREVER_SECONDS (1LL << 33)

static bool is_known(clockid_t clock) {
    return clock >= 0 && clock <= CLOCK_TAI;
}

static uint64_t origin_ns(clockid_t clock) {
    if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) return 0;
    bool calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                    clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
    return calendar ? EPOCH_NS : BOOTED_NS;
}

bool ws_timespec_valid(const struct timespec *time) {
    return (uint64_t)time->tv_nsec < WS_SECOND;
}

bool ws_duration_valid(const struct timespec *time) {
    return !time || (ws_timespec_valid(time) && time->tv_sec >= 0);
}

struct timespec ws_timespec_from(uint64_t ns) {
    return (struct timespec){(time_t)(ns / WS_SECOND), (long)(ns % WS_SECOND)};
}

uint64_t ws_timespec_ns(const struct timespec *time) {
    if (time->tv_sec < 0) return 0;
    if (time->tv_sec >= FOREVER_SECONDS) return WS_NEVER;
    return (uint64_t)time->tv_sec * WS_SECOND + (uint64_t)time->tv_nsec;
}

uint64_t ws_deadline_at(clockid_t clock, const struct timespec *time) {
    uint64_t ns = time ? ws_timespec_ns(time) : WS_NEVER;
    return ns == WS_NEVER ? ns : ns - WS_MIN(ns, origin_ns(clock));
}

uint64_t ws_deadline_after(const struct timespec *delay) {
    uint64_t ns = delay ? ws_timespec_ns(delay) : WS_NEVER;
    return ns == WS_NEVER ? ns : ws_now_ns + ns;
}

uint64_t ws_deadline_after_ms(int delay_ms) {
    if (delay_ms < 0) return WS_NEVER;
    uint64_t delay_ns = (unsigned)delay_ms * WS_MS;
    return ws_now_ns + delay_ns;
}

/* A loop that watches the clock must see it move in the end. */
static uint64_t read_clock(clockid_t clock) {
    ws_spin_count(&ws_now_ns, 0);
    return origin_ns(clock) + ws_now_ns;
}

int ws_clock_gettime(clockid_t clock, struct timespec *time) {
    if (!is_known(clock)) return ws_os_fail(EINVAL);
    *time = ws_timespec_from(read_clock(clock));
    return 0;
}

static int model_clock_getres(clockid_t clock, struct timespec *resolution) {
    if (!is_known(clock)) return ws_os_fail(EINVAL);
    if (resolution) *resolution = ws_timespec_from(1);
    return 0;
}

static int model_gettimeofday(struct timeval *time, struct timezone *zone) {
    struct timespec now = ws_timespec_from(read_clock(CLOCK_REALTIME));
    if (time) TIMESPEC_TO_TIMEVAL(time, &now);
    if (zone) *zone = (struct timezone){0};
    return 0;
}

static time_t model_time(time_t *result) {
    time_t now = (time_t)(read_clock(CLOCK_REALTIME) / WS_SECOND);
    if (result) *result = now;
    return now;
}

static int model_timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && !ws_clock_gettime(CLOCK_REALTIME, time) ? base : 0;
}

static clock_t model_clock(void) {
    return (clock_t)(read_clock(CLOCK_PROCESS_CPUTIME_ID) / WS_US);
}

static int sleep_until(uint64_t deadline_ns) {
    static const char nothing;
    ws_self->object = NULL;
    ws_thread_wait(&nothing, deadline_ns, "the end of a sleep");
    return 0;
}

int ws_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time) {
    if (!is_known(clock) || !ws_duration_valid(time)) return EINVAL;
    return sleep_until(flags & TIMER_ABSTIME ? ws_deadline_at(clock, time)
                                             : ws_deadline_after(time));
}

static int model_nanosleep(const struct timespec *delay) {
    return ws_os_status(ws_clock_nanosleep(CLOCK_MONOTONIC, 0, delay));
}

static int model_thrd_sleep(const struct timespec *delay) {
    return ws_clock_nanosleep(CLOCK_MONOTONIC, 0, delay) ? -2 : 0;
}

static int model_usleep(useconds_t delay_us) {
    return sleep_until(ws_now_ns + delay_us * WS_US);
}

static int model_sleep(unsigned seconds) {
    return sleep_until(ws_now_ns + seconds * WS_SECOND);
}

static int model_pause(void) {
    return sleep_until(WS_NEVER);
}

const ws_import ws_clocks_imports[] = {WS_MODEL_AS(clock_gettime, ws_clock_gettime),
                                       WS_MODEL(clock_getres),
                                       WS_MODEL(gettimeofday),
                                       WS_MODEL(time),
                                       WS_MODEL(timespec_get),
                                       WS_MODEL(clock),
                                       WS_MODEL_AS(clock_nanosleep, ws_clock_nanosleep),
                                       WS_MODEL(nanosleep),
                                       WS_MODEL(thrd_sleep),
                                       WS_MODEL(usleep),
                                       WS_MODEL(sleep),
                                       WS_MODEL(pause),
                                       {0}};

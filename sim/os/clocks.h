/* libc's clocks, all of which follow ws_now_ns. */
#pragma once

#include "world/clock.h"

#include <time.h>

bool ws_timespec_valid(const struct timespec *time); /* As to its nanoseconds. */
bool ws_duration_valid(const struct timespec *time); /* Nor is it negative. NULL is valid. */
struct timespec ws_timespec_from(uint64_t ns);
uint64_t ws_timespec_ns(const struct timespec *time); /* At least 0; WS_NEVER if it is huge. */

/* Deadlines in virtual time. A NULL time means WS_NEVER. */
uint64_t ws_deadline_at(clockid_t clock, const struct timespec *time);
uint64_t ws_deadline_after(const struct timespec *delay);
uint64_t ws_deadline_after_ms(int delay_ms); /* Negative means WS_NEVER. */

int ws_clock_gettime(clockid_t clock, struct timespec *time);
int ws_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time);

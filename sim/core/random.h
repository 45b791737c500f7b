/* SplitMix64 (Steele, Lea and Flood, 2014). Seeds and golden hashes depend on its exact output. */
#pragma once

#include "core/base.h"

typedef struct {
    uint64_t state;
} ws_random;

static inline uint64_t ws_random_next(ws_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/* `stream` keeps the users of one seed apart. */
static inline ws_random ws_random_from(uint64_t seed, uint64_t stream) {
    ws_random mixer = {seed ^ (stream << 56)};
    return (ws_random){ws_random_next(&mixer) + stream};
}

static inline uint32_t ws_random_below(ws_random *random, uint32_t bound) {
    return (uint32_t)(((ws_random_next(random) >> 32) * bound) >> 32);
}

static inline bool ws_random_one_in(ws_random *random, uint32_t odds) {
    return ws_random_below(random, odds) == 0;
}

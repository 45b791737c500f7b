/* Counts of values, in buckets that are exact below 128 and at most 1/64 wide above. */
#pragma once

#include "core/base.h"

enum { WS_BUCKET_WORDS = 60, WS_BUCKETS = 64 * WS_BUCKET_WORDS };

typedef struct {
    uint64_t count;
    uint64_t largest; /* It stands for all the values of the bucket. */
} ws_bucket;

/* Zero-initialise it. The bitmaps make a short run cost little to read and to clear. */
typedef struct {
    uint64_t total;
    uint64_t used_words;
    uint64_t used[WS_BUCKET_WORDS];
    ws_bucket buckets[WS_BUCKETS];
} ws_histogram;

typedef struct {
    uint64_t median, p99, worst; /* By nearest rank. */
} ws_quantiles;

static inline void ws_histogram_add(ws_histogram *histogram, uint64_t value, uint64_t count) {
    unsigned shift = 57 - (unsigned)__builtin_clzll(value | 64);
    size_t index = 64 * shift + (value >> shift);
    ws_bucket *bucket = &histogram->buckets[index];
    bucket->count += count;
    bucket->largest = WS_MAX(bucket->largest, value);
    histogram->total += count;
    histogram->used[index / 64] |= 1ULL << index % 64;
    histogram->used_words |= 1ULL << index / 64;
}

/* Moves all of `from` into `into`, and returns the quantiles that `from` had. */
ws_quantiles ws_histogram_drain(ws_histogram *from, ws_histogram *into);

#include "campaign/histogram.h"

ws_quantiles ws_histogram_drain(ws_histogram *from, ws_histogram *into) {
    ws_quantiles quantiles = {0};
    const uint64_t total = from->total;
    uint64_t below = 0;
    for (uint64_t words = from->used_words; words; words &= words - 1) {
        size_t word = (size_t)__builtin_ctzll(words);
        for (uint64_t bits = from->used[word]; bits; bits &= bits - 1) {
            size_t index = 64 * word + (size_t)__builtin_ctzll(bits);
            const ws_bucket bucket = from->buckets[index];
            if (2 * below < total) quantiles.median = bucket.largest;
            if (100 * below < 99 * total) quantiles.p99 = bucket.largest;
            quantiles.worst = bucket.largest;
            below += bucket.count;
            into->buckets[index].count += bucket.count;
            into->buckets[index].largest = WS_MAX(into->buckets[index].largest, bucket.largest);
            from->buckets[index] = (ws_bucket){0};
        }
        into->used[word] |= from->used[word];
        from->used[word] = 0;
    }
    into->used_words |= from->used_words;
    into->total += total;
    from->used_words = from->total = 0;
    return quantiles;
}

#include "core/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t ws_hash(const void *bytes, size_t size, uint64_t chain) {
    /* A seeded XXH3 derives a new secret for each long input, so the chain goes in afterwards. */
    return ws_hash_number(XXH3_64bits(bytes, size), chain);
}

uint64_t ws_hash_text(const char *text, uint64_t chain) {
    return ws_hash(text, strlen(text), chain);
}

uint64_t ws_hash_number(uint64_t number, uint64_t chain) {
    const uint64_t pair[2] = {number, chain};
    return XXH3_64bits(pair, sizeof pair);
}

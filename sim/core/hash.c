#include "core/hash.h"

#include <string.h>

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* The same hashes, with the widest vectors that the CPU has. */
#else
#include <xxhash.h>
#endif

uint64_t ws_hash(const void *bytes, size_t size, uint64_t chain) {
    /* A seeded XXH3 derives a new secret for each long input, so the chain goes in afterwards. */
    uint64_t hash = XXH3_64bits(bytes, size);
    return chain ? ws_hash_number(hash, chain) : hash;
}

uint64_t ws_hash_text(const char *text, uint64_t chain) {
    return ws_hash(text, strlen(text), chain);
}

uint64_t ws_hash_number(uint64_t number, uint64_t chain) {
    const uint64_t pair[2] = {number, chain};
    return XXH3_64bits(pair, sizeof pair);
}

/* libatomic's functions for objects of any size. A compiler leaves these calls as they are, even in
 * instrumented code: clang for 16 bytes, and gcc for more. */
#include "os/sync.h"
#include "world/race.h"

#include <string.h>

static void before(const void *object, size_t size, uintptr_t caller) {
    uint64_t state = 0;
    memcpy(&state, object, WS_MIN(size, sizeof state));
    ws_word_step(object, state, caller);
}

/* The race check is told of its first aligned part, which no neighbour shares. */
static void after(const void *object, size_t size, ws_atomic_kind kind, int order,
                  uintptr_t caller) {
    if (!ws_race_tracking) return;
    size_t part = sizeof(uint64_t);
    while (part > 1 && (part > size || (uintptr_t)object % part)) part /= 2;
    ws_race_atomic(object, part, kind, order, caller);
}

static void put(void *object, const void *value, size_t size) {
    ws_scheduler.updates += memcmp(object, value, size) != 0;
    memmove(object, value, size);
}

static void load(size_t size, const void *object, void *result, int order) {
    before(object, size, WS_CALLER);
    memmove(result, object, size);
    after(object, size, WS_ATOMIC_LOAD, order, WS_CALLER);
}

static void store(size_t size, void *object, const void *value, int order) {
    before(object, size, WS_CALLER);
    put(object, value, size);
    after(object, size, WS_ATOMIC_STORE, order, WS_CALLER);
}

/* Byte by byte, since the value and the result may be one. */
static void exchange(size_t size, char *object, const char *value, char *result, int order) {
    before(object, size, WS_CALLER);
    for (size_t i = 0; i < size; i++) {
        char old = object[i];
        put(object + i, value + i, 1);
        result[i] = old;
    }
    after(object, size, WS_ATOMIC_UPDATE, order, WS_CALLER);
}

static bool compare_exchange(size_t size, void *object, void *expected, const void *desired,
                             int order, int failure_order) {
    before(object, size, WS_CALLER);
    bool swaps = memcmp(object, expected, size) == 0;
    if (swaps)
        put(object, desired, size);
    else
        memmove(expected, object, size);
    after(object, size, swaps ? WS_ATOMIC_UPDATE : WS_ATOMIC_LOAD, swaps ? order : failure_order,
          WS_CALLER);
    return swaps;
}

const ws_import ws_atomics_library_imports[] = {
    WS_MODEL_AS(__atomic_load, load),
    WS_MODEL_AS(__atomic_store, store),
    WS_MODEL_AS(__atomic_exchange, exchange),
    WS_MODEL_AS(__atomic_compare_exchange, compare_exchange),
    {0}};

/* Randomness. Generators that the code seeds itself give what they would give under glibc. */
#include "os/random.h"

#include "core/choice.h"
#include "os/model.h"
#include "world/snapshot.h"

#include <stdlib.h>
#include <string.h>

enum { STREAMS = 1 << 16, GETENTROPY_MAX = 256, STATE_BYTES = 128 };

typedef struct {
    struct random_data additive;
    char additive_state[STATE_BYTES];
    struct drand48_data congruential;
} generators;

static WS_RUN_STATE ws_random entropy; /* Zero until the stream is chosen. */
static WS_RUN_STATE generators *seeded;

static uint64_t next_entropy(void) {
    if (!entropy.state)
        entropy = ws_random_from(ws_choose(WS_CHOICE_ENTROPY, STREAMS, ws_random_below), 0);
    return ws_random_next(&entropy);
}

ssize_t ws_getrandom(void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = next_entropy();
        memcpy((char *)bytes + at, &word, WS_MIN(size - at, sizeof word));
    }
    return (ssize_t)size;
}

static int model_getentropy(void *bytes, size_t size) {
    if (size > GETENTROPY_MAX) return ws_os_fail(EIO);
    ws_getrandom(bytes, size);
    return 0;
}

static uint32_t model_arc4random(void) {
    return (uint32_t)next_entropy();
}

static uint32_t model_arc4random_uniform(uint32_t bound) {
    return bound ? model_arc4random() % bound : 0;
}

static generators *own_generators(void) {
    if (!seeded) {
        seeded = ws_arena_alloc_root(sizeof *seeded, 1);
        initstate_r(1, seeded->additive_state, STATE_BYTES, &seeded->additive);
    }
    return seeded;
}

static long model_random(void) {
    int32_t number = 0;
    random_r(&own_generators()->additive, &number);
    return number;
}

static void model_srandom(unsigned seed) {
    srandom_r(seed, &own_generators()->additive);
}

static void model_srand48(long seed) {
    srand48_r(seed, &own_generators()->congruential);
}

#define CONGRUENTIAL(type, name)                                                                   \
    static type model_##name(void) {                                                               \
        type number = 0;                                                                           \
        name##_r(&own_generators()->congruential, &number);                                        \
        return number;                                                                             \
    }
CONGRUENTIAL(double, drand48)
CONGRUENTIAL(long, lrand48)
CONGRUENTIAL(long, mrand48)

const ws_import ws_random_imports[] = {
    WS_MODEL_AS(getrandom, ws_getrandom),
    WS_MODEL(getentropy),
    WS_MODEL(arc4random),
    WS_MODEL_AS(arc4random_buf, ws_getrandom),
    WS_MODEL(arc4random_uniform),
    WS_MODEL(random),
    WS_MODEL_AS(rand, model_random),
    WS_MODEL(srandom),
    WS_MODEL_AS(srand, model_srandom),
    WS_MODEL(srand48),
    WS_MODEL(drand48),
    WS_MODEL(lrand48),
    WS_MODEL(mrand48),
    /* std::random_device, which would ask the processor. */
    WS_MODEL_AS(_ZNSt13random_device9_M_getvalEv, model_arc4random),
    {0}};

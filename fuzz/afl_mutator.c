/* The mutator as a library for AFL_CUSTOM_MUTATOR_LIBRARY. AFL++ finds these by name. */
#include "mutate.h"

#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    ws_random random;
    uint8_t out[WS_INPUT_BYTES_MAX];
} mutator;

EXPORTED mutator *afl_custom_init(void *afl, unsigned seed);
EXPORTED size_t afl_custom_fuzz(mutator *self, uint8_t *bytes, size_t size, uint8_t **out,
                                uint8_t *other, size_t other_size, size_t room);
EXPORTED void afl_custom_deinit(mutator *self);

mutator *afl_custom_init(void *afl, unsigned seed) {
    (void)afl;
    mutator *self = ws_alloc(1, sizeof *self);
    self->random.state = seed;
    return self;
}

size_t afl_custom_fuzz(mutator *self, uint8_t *bytes, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t room) {
    *out = self->out;
    return ws_mutate((ws_bytes){bytes, size}, (ws_bytes){other, other ? other_size : 0},
                     WS_ANY_SIZE, self->out, WS_MIN(room, sizeof self->out), &self->random);
}

void afl_custom_deinit(mutator *self) {
    free(self);
}

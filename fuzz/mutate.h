/* The one mutator, for both engines. It edits records, so nearly every result means something. */
#pragma once

#include "campaign/input.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ws_bytes;

/* How long most variants take to run: as long as a generated scenario may, or as the input does. */
typedef enum { WS_ANY_SIZE, WS_LIKE_SIZE } ws_variant_size;

/* Writes a variant of the input to `out`, which may be the input's bytes, and returns its size. It
 * crosses the input with `other` now and then, unless that is empty. */
size_t ws_mutate(ws_bytes input, ws_bytes other, ws_variant_size size, uint8_t *out, size_t room,
                 ws_random *random);

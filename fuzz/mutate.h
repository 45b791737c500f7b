/* The one mutator, for both engines. It edits records, so nearly every result means something. */
#pragma once

#include "campaign/input.h"

/* Writes a variant of the input to `out`, which may be `bytes`, and returns its size. It crosses
 * the input with `other` now and then, unless that is NULL. */
size_t ws_mutate(const uint8_t *bytes, size_t size, const uint8_t *other, size_t other_size,
                 uint8_t *out, size_t room, ws_random *random);

/* The same, but seldom for a variant that takes much longer to run than the input. */
size_t ws_mutate_cheaply(const uint8_t *bytes, size_t size, uint8_t *out, size_t room,
                         ws_random *random);

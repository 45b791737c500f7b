/* XXH3, for every hash. Hash fields, never padding or pointers. */
#pragma once

#include "core/base.h"

/* Pass a previous result as `chain` to hash several pieces. */
uint64_t ws_hash(const void *bytes, size_t size, uint64_t chain);
uint64_t ws_hash_text(const char *text, uint64_t chain);
uint64_t ws_hash_number(uint64_t number, uint64_t chain);

/* Misuse of the heap, told with where the block was allocated and freed. */
#pragma once

#include "world/arena.h"
#include "world/place.h"

/* For a run that will be shown: keeps the whole stack that allocates or frees the block. */
void ws_heap_remember_stack(const ws_block *block);

/* Fill in the fault. `use` may be NULL, where nobody saw it happen. */
void ws_heap_describe_use(const ws_block *block, const char *verb, const ws_stack *use);
void ws_heap_describe_leak(const ws_block *block, size_t block_count, size_t bytes);

void ws_heap_describe_origin(const ws_block *block); /* Adds to the fault. */

_Noreturn void ws_heap_bad_free(const void *pointer);

/* Ends the run if the address is in a freed block, or just past the end of any. */
void ws_heap_check_closely(const void *address, const char *verb);

static WS_INLINE void ws_heap_check(const void *address, const char *verb) {
    if (!ws_arena_has(address)) return;
    uint64_t word = 0;
    __builtin_memcpy(&word, (const void *)((uintptr_t)address & ~(uintptr_t)7), sizeof word);
    if (WS_UNLIKELY((word & WS_POISON_MASK) == WS_POISON)) ws_heap_check_closely(address, verb);
}

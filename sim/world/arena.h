/* The heap of simulated code. Its records stand apart from its bytes, out of an overrun's reach. */
#pragma once

#include "world/space.h"

/* The caller of the function that this stands in. */
#define WS_CALLER ((uintptr_t)__builtin_return_address(0))

#define WS_UNWRITTEN_WORD 0xaaaaaaaaaaaaaaaaULL

typedef enum {
    WS_BLOCK_LIVE,
    WS_BLOCK_ROOT, /* Never a leak, and keeps what it points to reachable. */
    WS_BLOCK_FREED
} ws_block_state;

typedef struct {
    uint32_t offset, size;
    uint32_t next; /* In the quarantine, or in a list for reuse. */
    uint32_t state;
    uintptr_t allocated_at, freed_at;
} ws_block;

typedef struct {
    uint32_t top;         /* Bytes handed out. */
    uint32_t block_count; /* In order of address. */
    uint32_t live_count;
    uint32_t live_bytes, peak_bytes; /* As they were asked for. */
    uint32_t oldest_freed, newest_freed;
    uint32_t quarantined_bytes; /* Zero when the quarantine is empty. */
    bool recycling;             /* Blocks have left the quarantine. */
} ws_arena_state;

extern ws_arena_state ws_arena;
#define WS_BLOCKS ((ws_block *)WS_SPACE_BLOCKS)

static inline bool ws_arena_has(const void *pointer) {
    return (uintptr_t)pointer - WS_SPACE_ARENA < ws_arena.top;
}

static inline char *ws_block_bytes(const ws_block *block) {
    return (char *)(WS_SPACE_ARENA + block->offset);
}

/* Freed memory is filled with a word that is no address, and that says which block it was. */
#define WS_POISON 0xde0000000080dedeULL
#define WS_POISON_MASK 0xff00000000ffffffULL
enum { WS_POISON_SHIFT = 24 };

/* The word after each allocation. It passes for poison, so that one test at an access finds both.
 */
#define WS_FENCE (WS_POISON | (uint64_t)UINT32_MAX << WS_POISON_SHIFT)

static inline uint64_t *ws_fence_after(char *bytes, size_t size) {
    return (uint64_t *)(void *)(bytes + WS_ROUND_UP(size, 8));
}

/* These end the run at the heap's limit. `alignment` is a power of two. */
void *ws_arena_alloc(size_t size, size_t alignment, bool zeroed, uintptr_t caller);
void *ws_arena_resize(void *pointer, size_t size, uintptr_t caller);
void *ws_arena_alloc_root(size_t size, size_t alignment); /* Zeroed. For the model's own state. */
void *ws_arena_grow_root(void *root, size_t size); /* Which may be NULL. The rest is zeroed. */

/* These end the run unless the pointer is the start of a block that is not yet freed. */
ws_block *ws_arena_block(void *pointer);
void ws_arena_free(void *pointer, uintptr_t caller);

ws_block *ws_arena_find(uintptr_t address); /* The block around it, freed or not, or NULL. */
void ws_arena_snapshot(void);

/* The first freed block that has been written to since, or NULL. */
const ws_block *ws_arena_find_spoiled(void);

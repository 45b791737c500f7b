#include "world/arena.h"

#include "world/heap_fault.h"
#include "world/module.h"
#include "world/race.h"
#include "world/snapshot.h"
#include "world/world.h"

#include <string.h>

enum {
    UNIT = 16,       /* The least alignment. */
    WORD = 8,        /* Before a block, for its number, and after it, for a fence. */
    SMALL_MAX = 256, /* Too small to repay a call to memset. */
    EXACT_MAX = 1024,
    CLASSES = EXACT_MAX / UNIT + 4 * 24,
    QUARANTINE_BYTES = 1 << 20,
    RESERVE_BYTES_LEAST = 1 << 16
};

#define HEAP_BYTES_DEFAULT (256 * WS_MIB)
#define HEAP_BYTES_MOST (2048 * WS_MIB)

typedef uint64_t unit __attribute__((vector_size(UNIT), may_alias));

WS_RUN_STATE ws_arena_state ws_arena;
static size_t mapped_bytes;
static uint32_t reusable[CLASSES]; /* Means nothing unless ws_arena.recycling. */

/* Large sizes come in four classes to each power of two, so that their blocks can be reused. */
static unsigned class_shift(size_t size) {
    return 61 - (unsigned)__builtin_clzl(size - 1);
}

static WS_INLINE size_t capacity_for(size_t size) {
    if (WS_LIKELY(size - 1 < EXACT_MAX)) return WS_ROUND_UP(size, UNIT);
    return size ? WS_ROUND_UP(size, (size_t)1 << class_shift(size)) : UNIT;
}

static uint32_t *reusable_list(size_t capacity) {
    if (capacity <= EXACT_MAX) return &reusable[capacity / UNIT - 1];
    size_t shift = class_shift(capacity);
    return &reusable[EXACT_MAX / UNIT + 4 * (shift - 8) + (capacity >> shift) - 5];
}

static WS_INLINE void fill(char *bytes, size_t capacity, uint64_t word) {
    size_t at = 0;
    do {
        *(unit *)(bytes + at) = (unit){word, word};
        __asm__("" : "+r"(at)); /* Or it would become a call. */
    } while ((at += UNIT) < capacity);
}

static uint64_t poison_for(uint32_t number) {
    return WS_POISON | (uint64_t)number << WS_POISON_SHIFT;
}

WS_COLD static void map_more(size_t needed) {
    size_t limit = ws_world.heap_bytes_max ? ws_world.heap_bytes_max : HEAP_BYTES_DEFAULT;
    limit = WS_ROUND_UP(WS_MIN(limit, HEAP_BYTES_MOST), WS_MIB);
    if (needed > limit)
        ws_world_limit("the heap grew past its limit of %zu MiB (--run-size raises it)",
                       limit / WS_MIB);
    size_t more = WS_MIN(WS_ROUND_UP(needed + needed / 4, WS_MIB), limit) - mapped_bytes;
    /* A record is no larger than the smallest block with its header. */
    static size_t records_bytes;
    if (records_bytes < mapped_bytes + more &&
        ws_space_map(WS_SPACE_BLOCKS + records_bytes, mapped_bytes + more - records_bytes))
        records_bytes = mapped_bytes + more;
    if (records_bytes < mapped_bytes + more || !ws_space_map(WS_SPACE_ARENA + mapped_bytes, more))
        ws_world_limit("the system has no room for a heap of %zu MiB", needed / WS_MIB + 1);
    mapped_bytes += more;
}

WS_NOINLINE static ws_block *take_reusable(size_t capacity, size_t alignment) {
    uint32_t *list = reusable_list(capacity);
    if (*list == WS_NONE || WS_BLOCKS[*list].offset % alignment) return NULL;
    ws_block *block = &WS_BLOCKS[*list];
    *list = block->next;
    uintptr_t start = (uintptr_t)ws_block_bytes(block);
    ws_race_forget((ws_range){start, start + capacity});
    return block;
}

/* `usual` is a constant, which says that nothing here or in its caller needs a call. That saves the
 * usual case as much again in registers to be kept. */
static WS_INLINE char *take_block(size_t size, size_t alignment, uint64_t word,
                                  ws_block_state state, uintptr_t caller, bool usual) {
    if (!usual && (size | alignment) > HEAP_BYTES_MOST) map_more(SIZE_MAX);
    size_t capacity = capacity_for(size);
    ws_block *block = !usual && ws_arena.recycling ? take_reusable(capacity, alignment) : NULL;
    size_t offset = block ? block->offset : WS_ROUND_UP((size_t)ws_arena.top + WORD, alignment);
    char *bytes = (char *)(WS_SPACE_ARENA + offset);
    if (!block) {
        size_t top = offset + capacity + WORD;
        if (!usual && top > mapped_bytes) map_more(top);
        ws_arena.top = (uint32_t)top;
        uint64_t number = ws_arena.block_count++;
        block = &WS_BLOCKS[number];
        block->offset = (uint32_t)offset;
        ((uint64_t *)(void *)bytes)[-1] = number;
    }
    block->size = (uint32_t)size;
    block->state = state;
    block->allocated_at = caller;
    if (capacity > SMALL_MAX)
        memset(bytes, (uint8_t)word, capacity);
    else
        fill(bytes, capacity, word);
    *ws_fence_after(bytes, size) = WS_FENCE;
    return bytes;
}

static WS_INLINE void count_live_bytes(uint32_t change) {
    ws_arena.live_bytes += change;
    ws_arena.peak_bytes = WS_MAX(ws_arena.peak_bytes, ws_arena.live_bytes);
}

static WS_INLINE void *allocate(size_t size, size_t alignment, bool zeroed, uintptr_t caller,
                                bool usual) {
    char *bytes =
        take_block(size, alignment, zeroed ? 0 : WS_UNWRITTEN_WORD, WS_BLOCK_LIVE, caller, usual);
    ws_arena.live_count++;
    count_live_bytes((uint32_t)size);
    if (!usual && ws_world.explain) ws_heap_remember_stack(ws_arena_block(bytes));
    return bytes;
}

WS_NOINLINE static void *allocate_unusually(size_t size, size_t alignment, bool zeroed,
                                            uintptr_t caller) {
    return allocate(size, WS_MAX(alignment, UNIT), zeroed, caller, false);
}

WS_INLINE void *ws_arena_alloc(size_t size, size_t alignment, bool zeroed, uintptr_t caller) {
    if (WS_LIKELY(size - 1 < SMALL_MAX && alignment <= UNIT && !ws_arena.recycling &&
                  !ws_world.explain &&
                  (size_t)ws_arena.top + SMALL_MAX + 2 * (size_t)UNIT <= mapped_bytes))
        return allocate(size, UNIT, zeroed, caller, true);
    return allocate_unusually(size, alignment, zeroed, caller);
}

void *ws_arena_alloc_root(size_t size, size_t alignment) {
    return take_block(size, WS_MAX(alignment, UNIT), 0, WS_BLOCK_ROOT, 0, false);
}

void *ws_arena_grow_root(void *root, size_t size) {
    size_t old_size = root ? ws_arena_block(root)->size : 0;
    if (size <= old_size) return root;
    void *grown = ws_arena_alloc_root(size, UNIT);
    if (!root) return grown;
    memcpy(grown, root, old_size);
    ws_arena_free(root, 0);
    return grown;
}

WS_INLINE ws_block *ws_arena_block(void *pointer) {
    uintptr_t offset = (uintptr_t)pointer - WS_SPACE_ARENA;
    uint64_t number = offset % UNIT || !offset ? UINT64_MAX : ((const uint64_t *)pointer)[-1];
    if (WS_UNLIKELY(number >= ws_arena.block_count || WS_BLOCKS[number].offset != offset ||
                    WS_BLOCKS[number].state == WS_BLOCK_FREED ||
                    *ws_fence_after(pointer, WS_BLOCKS[number].size) != WS_FENCE))
        ws_heap_bad_free(pointer);
    return &WS_BLOCKS[number];
}

WS_NOINLINE static void drain_quarantine(void) {
    if (!ws_arena.recycling) memset(reusable, 0xff, sizeof reusable);
    ws_arena.recycling = true;
    while (ws_arena.quarantined_bytes > QUARANTINE_BYTES / 2 &&
           ws_arena.oldest_freed != ws_arena.newest_freed) {
        uint32_t number = ws_arena.oldest_freed;
        ws_block *block = &WS_BLOCKS[number];
        size_t capacity = capacity_for(block->size);
        uint32_t *list = reusable_list(capacity);
        ws_arena.oldest_freed = block->next;
        ws_arena.quarantined_bytes -= (uint32_t)capacity;
        block->next = *list;
        *list = number;
    }
}

static WS_INLINE void quarantine(ws_block *block, void *pointer, uintptr_t caller) {
    uint32_t number = (uint32_t)(block - WS_BLOCKS);
    size_t capacity = capacity_for(block->size);
    if (WS_LIKELY(block->state == WS_BLOCK_LIVE)) {
        ws_arena.live_count--;
        ws_arena.live_bytes -= block->size;
    }
    block->state = WS_BLOCK_FREED;
    block->freed_at = caller;
    *(ws_arena.quarantined_bytes ? &WS_BLOCKS[ws_arena.newest_freed].next
                                 : &ws_arena.oldest_freed) = number;
    ws_arena.newest_freed = number;
    uint32_t quarantined_bytes = ws_arena.quarantined_bytes += (uint32_t)capacity;
    fill(pointer, capacity, poison_for(number));
    if (WS_UNLIKELY(quarantined_bytes > QUARANTINE_BYTES)) drain_quarantine();
}

WS_NOINLINE static void free_under_watch(ws_block *block, void *pointer, uintptr_t caller) {
    if (ws_race_tracking) ws_race_free(pointer, block->size, caller);
    quarantine(block, pointer, caller);
    if (ws_world.explain) ws_heap_remember_stack(block);
}

WS_INLINE void ws_arena_free(void *pointer, uintptr_t caller) {
    ws_block *block = ws_arena_block(pointer);
    if (WS_UNLIKELY(ws_race_tracking || ws_world.explain))
        free_under_watch(block, pointer, caller);
    else
        quarantine(block, pointer, caller);
}

void *ws_arena_resize(void *pointer, size_t size, uintptr_t caller) {
    ws_block *block = ws_arena_block(pointer);
    if (size <= HEAP_BYTES_MOST && capacity_for(size) == capacity_for(block->size)) {
        if (block->state == WS_BLOCK_LIVE) count_live_bytes((uint32_t)size - block->size);
        *ws_fence_after(pointer, block->size) = WS_UNWRITTEN_WORD;
        block->size = (uint32_t)size;
        *ws_fence_after(pointer, block->size) = WS_FENCE;
        return pointer;
    }
    void *moved = ws_arena_alloc(size, UNIT, false, caller);
    memcpy(moved, pointer, WS_MIN(size, block->size));
    ws_arena_free(pointer, caller);
    return moved;
}

ws_block *ws_arena_find(uintptr_t address) {
    if (!ws_arena_has((void *)address)) return NULL;
    uintptr_t offset = address - WS_SPACE_ARENA;
    uint32_t low = 0;
    for (uint32_t high = ws_arena.block_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(WS_BLOCKS[middle].offset <= offset ? &low : &high) = middle;
    }
    ws_block *block = &WS_BLOCKS[low];
    return offset - block->offset < capacity_for(block->size) + WORD ? block : NULL;
}

const ws_block *ws_arena_find_spoiled(void) {
    if (!ws_arena.quarantined_bytes) return NULL;
    for (uint32_t number = ws_arena.oldest_freed;; number = WS_BLOCKS[number].next) {
        const ws_block *block = &WS_BLOCKS[number];
        const char *bytes = ws_block_bytes(block);
        unit changed = {0, 0};
        for (size_t at = 0; at < block->size; at += UNIT)
            changed |= *(const unit *)(bytes + at) ^ poison_for(number);
        if (changed[0] | changed[1]) return block;
        if (number == ws_arena.newest_freed) return NULL;
    }
}

/* The C++ library sets a large block aside for when malloc fails, which here it never does. */
static bool is_emergency_reserve(const ws_block *block) {
    const ws_module *module = ws_module_at(block->allocated_at);
    return module && module->language_runtime && block->size >= RESERVE_BYTES_LEAST &&
           block - WS_BLOCKS <= 1;
}

void ws_arena_snapshot(void) {
    uintptr_t start = WS_SPACE_ARENA;
    for (ws_block *block = WS_BLOCKS; block != WS_BLOCKS + ws_arena.block_count; block++) {
        if (block->state == WS_BLOCK_LIVE) block->state = WS_BLOCK_ROOT;
        if (!is_emergency_reserve(block)) continue;
        ws_snapshot_add((ws_range){start, (uintptr_t)ws_block_bytes(block)}, false);
        start = (uintptr_t)ws_block_bytes(block) + block->size;
        block->size = 0;
    }
    ws_arena = (ws_arena_state){.top = ws_arena.top, .block_count = ws_arena.block_count};
    ws_snapshot_add((ws_range){start, WS_SPACE_ARENA + ws_arena.top}, false);
    ws_snapshot_add((ws_range){WS_SPACE_BLOCKS, (uintptr_t)(WS_BLOCKS + ws_arena.block_count)},
                    false);
}

/* Conservative marking: any word that points into a block keeps it reachable. */
#include "world/heap_fault.h"
#include "world/scheduler.h"
#include "world/snapshot.h"
#include "world/world.h"

#include <string.h>

/* Code may keep a tag above the address. */
#define ADDRESS_MASK (((uintptr_t)1 << 48) - 1)

static WS_LIST(bool) reached;
static WS_LIST(uint32_t) unscanned;
static uint32_t unreached_count;

WS_UNSANITIZED static void scan(ws_range range) {
    for (uintptr_t at = WS_ROUND_UP(range.start, 8); at + 8 <= range.end; at += 8) {
        uintptr_t address = *(const uintptr_t *)at & ADDRESS_MASK;
        if (address - WS_SPACE_ARENA >= ws_arena.top) continue;
        const ws_block *block = ws_arena_find(address);
        if (!block || block->state != WS_BLOCK_LIVE || reached.items[block - WS_BLOCKS]) continue;
        reached.items[block - WS_BLOCKS] = true;
        unreached_count--;
        WS_PUSH(&unscanned, (uint32_t)(block - WS_BLOCKS));
    }
}

static void scan_block(const ws_block *block) {
    uintptr_t start = (uintptr_t)ws_block_bytes(block);
    scan((ws_range){start, start + block->size});
}

static void scan_reached(void) {
    while (unscanned.count && unreached_count)
        scan_block(&WS_BLOCKS[unscanned.items[--unscanned.count]]);
}

static void scan_threads(void) {
    for (uint32_t i = 0; i < ws_threads.started; i++) {
        const ws_thread *thread = &ws_thread_table[i];
        if (thread->ended) continue;
        scan((ws_range){(uintptr_t)&thread->argument, (uintptr_t)(&thread->argument + 1)});
        uintptr_t lowest = (uintptr_t)thread->fiber->suspended;
        if (ws_range_has(thread->fiber->stack, lowest))
            scan((ws_range){lowest, thread->fiber->stack.end});
    }
}

static bool is_leaked(uint32_t number) {
    return WS_BLOCKS[number].state == WS_BLOCK_LIVE && !reached.items[number];
}

static void describe(void) {
    size_t count = unreached_count;
    size_t bytes = 0;
    uint32_t first = WS_NONE;
    for (uint32_t i = ws_arena.block_count; i-- > 0;) {
        if (!is_leaked(i)) continue;
        bytes += WS_BLOCKS[i].size;
        first = i;
    }
    /* Blames a block that no other leaked block holds, unless all are in cycles. */
    uint32_t culprit = WS_NONE;
    for (uint32_t i = first; i < ws_arena.block_count; i++) {
        if (!is_leaked(i)) continue;
        scan_block(&WS_BLOCKS[i]);
        scan_reached();
    }
    for (uint32_t i = first; i < ws_arena.block_count && culprit == WS_NONE; i++)
        if (is_leaked(i)) culprit = i;
    ws_heap_describe_leak(&WS_BLOCKS[culprit == WS_NONE ? first : culprit], count, bytes);
}

WS_NOINLINE static bool search(void) {
    WS_RESERVE(&reached, ws_arena.block_count);
    memset(reached.items, 0, ws_arena.block_count);
    unscanned.count = 0;
    unreached_count = ws_arena.live_count;
    scan_threads();
    for (uint32_t i = ws_arena.block_count; i-- > 0 && unreached_count;) {
        if (WS_BLOCKS[i].state != WS_BLOCK_ROOT) continue;
        scan_block(&WS_BLOCKS[i]);
        scan_reached();
    }
    if (unreached_count) ws_snapshot_visit_roots(scan);
    scan_reached();
    if (!unreached_count) return false;
    describe();
    return true;
}

bool ws_world_find_leak(void) {
    return ws_arena.live_count && search();
}

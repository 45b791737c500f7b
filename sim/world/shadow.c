#include "world/shadow.h"

#include "world/world.h"

enum { CELLS_LEAST = 4096, CELLS_MOST = 1 << 22, RUN_SHIFT = 47 };
#define ONE_RUN ((uint64_t)1 << RUN_SHIFT)

/* Open addressing. Keys from earlier runs are lower than `run`, and count as empty. */
static ws_cell *cells;
static uint32_t mask, used;
static uint64_t run;

static WS_INLINE uint64_t key_for(uintptr_t address) {
    return run | (address & (ONE_RUN - WS_CELL_BYTES));
}

/* Neighbours stay together, unless they collide. */
static WS_INLINE uint32_t home_of(uint64_t key) {
    return (uint32_t)(key / WS_CELL_BYTES) & mask;
}

static ws_cell *probe(uint64_t key) {
    uint32_t at = home_of(key);
    uint32_t stride = (uint32_t)(key * 0x9e3779b97f4a7c15 >> 40) | 1;
    while (cells[at].key >= run && cells[at].key != key) at = (at + stride) & mask;
    return &cells[at];
}

WS_COLD static void resize(uint32_t count) {
    if (count > CELLS_MOST)
        ws_world_limit("threads touched more than the %d MiB that the race check can follow",
                       CELLS_MOST / 2 * WS_CELL_BYTES >> 20);
    ws_cell *old = cells;
    size_t old_count = old ? mask + 1 : 0;
    cells = ws_map(count * sizeof *cells, false);
    mask = count - 1;
    for (size_t i = 0; used && i < old_count; i++)
        if (old[i].key >= run) *probe(old[i].key) = old[i];
    ws_unmap(old, old_count * sizeof *old);
}

WS_NOINLINE static ws_cell *find_or_add(uint64_t key) {
    if (used > mask / 2) resize(2 * (mask + 1));
    ws_cell *cell = probe(key);
    if (cell->key == key) return cell;
    *cell = (ws_cell){.key = key};
    used++;
    return cell;
}

WS_INLINE ws_cell *ws_shadow_cell(uintptr_t address) {
    uint64_t key = key_for(address);
    ws_cell *cell = &cells[home_of(key)];
    return WS_LIKELY(cell->key == key) ? cell : find_or_add(key);
}

ws_cell *ws_shadow_find(uintptr_t address) {
    ws_cell *cell = probe(key_for(address));
    return cell->key >= run ? cell : NULL;
}

void ws_shadow_forget(ws_range range) {
    if ((range.end - range.start) / WS_CELL_BYTES > mask) {
        for (ws_cell *cell = cells; cell <= cells + mask; cell++)
            if (ws_range_has(range, cell->key - run)) *cell = (ws_cell){.key = cell->key};
        return;
    }
    for (uintptr_t address = range.start; address < range.end; address += WS_CELL_BYTES) {
        ws_cell *cell = ws_shadow_find(address);
        if (cell) *cell = (ws_cell){.key = cell->key};
    }
}

void ws_shadow_clear(void) {
    used = 0;
    run += ONE_RUN;
    if (WS_LIKELY(run > ONE_RUN)) return;
    run = ONE_RUN;
    resize(CELLS_LEAST);
}

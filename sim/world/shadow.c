#include "world/shadow.h"

#include "world/world.h"

#include <stdlib.h>

enum { SLOTS_LEAST = 1024, CELLS_MAX = 1 << 21 };

static WS_LIST(ws_cell) cells;
/* Open addressing. Each slot holds a cell's index plus one. */
static uint32_t no_slots[1];
static uint32_t *slots = no_slots;
static uint32_t slot_mask;

static WS_INLINE uint32_t slot_for(uintptr_t address) {
    uint32_t slot = (uint32_t)(address * 0x9e3779b97f4a7c15 >> 40) & slot_mask;
    while (slots[slot] && cells.items[slots[slot] - 1].address != address)
        slot = (slot + 1) & slot_mask;
    return slot;
}

WS_COLD static void grow(void) {
    if (cells.count >= CELLS_MAX)
        ws_world_limit("threads touched more than the %d MiB that the race check can follow",
                       CELLS_MAX * WS_CELL_BYTES >> 20);
    uint32_t count = WS_MAX(2 * (slot_mask + 1), SLOTS_LEAST);
    WS_RESERVE(&cells, count / 2);
    if (slots != no_slots) free(slots);
    slots = ws_alloc(count, sizeof *slots);
    slot_mask = count - 1;
    for (uint32_t i = 0; i < cells.count; i++) {
        cells.items[i].slot = slot_for(cells.items[i].address);
        slots[cells.items[i].slot] = i + 1;
    }
}

static void empty(ws_cell *cell) {
    cell->access_count = cell->released[0] = cell->released[1] = 0;
}

WS_NOINLINE static ws_cell *add_cell(uintptr_t address) {
    if (2 * cells.count >= slot_mask) grow();
    ws_cell *cell = &cells.items[cells.count++];
    cell->address = address;
    cell->slot = slot_for(address);
    empty(cell);
    slots[cell->slot] = (uint32_t)cells.count;
    return cell;
}

WS_INLINE ws_cell *ws_shadow_find(uintptr_t address) {
    uint32_t number = slots[slot_for(address)];
    return number ? &cells.items[number - 1] : NULL;
}

WS_INLINE ws_cell *ws_shadow_cell(uintptr_t address) {
    ws_cell *cell = ws_shadow_find(address);
    return WS_LIKELY(cell) ? cell : add_cell(address);
}

void ws_shadow_forget(ws_range range) {
    if ((range.end - range.start) / WS_CELL_BYTES > cells.count) {
        for (size_t i = 0; i < cells.count; i++)
            if (ws_range_has(range, cells.items[i].address)) empty(&cells.items[i]);
        return;
    }
    for (uintptr_t address = range.start; address < range.end; address += WS_CELL_BYTES) {
        ws_cell *cell = ws_shadow_find(address);
        if (cell) empty(cell);
    }
}

void ws_shadow_clear(void) {
    for (size_t i = 0; i < cells.count; i++) slots[cells.items[i].slot] = 0;
    cells.count = 0;
}

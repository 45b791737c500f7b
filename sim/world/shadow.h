/* What the race check remembers of each eight bytes that the run has touched. */
#pragma once

#include "world/space.h"
#include "world/thread.h"

enum { WS_CELL_BYTES = 8, WS_CELL_ACCESSES = 4 };
enum { WS_ACCESS_WRITES = 1, WS_ACCESS_PLAIN = 2, WS_ACCESS_FREES = 4 };

typedef struct {
    uintptr_t caller;
    int32_t time; /* On its thread's own clock. */
    uint16_t thread;
    uint8_t bytes; /* A bit for each. */
    uint8_t kind;
} ws_access;

typedef struct {
    uintptr_t address;
    ws_handover released[2]; /* By atomics in each half. */
    uint32_t slot;
    uint32_t access_count;
    ws_access accesses[WS_CELL_ACCESSES];
} ws_cell;

/* `address` is a multiple of WS_CELL_BYTES. A cell stays in place until the next is made. */
ws_cell *ws_shadow_cell(uintptr_t address);
ws_cell *ws_shadow_find(uintptr_t address); /* NULL instead of making one. */
void ws_shadow_forget(ws_range range);
void ws_shadow_clear(void);

/* What the race check remembers of each eight bytes that the run has touched. */
#pragma once

#include "world/space.h"
#include "world/thread.h"

enum { WS_CELL_BYTES = 8, WS_CELL_ACCESSES = 4 };

/* One cache line. */
typedef struct {
    uint64_t key;                        /* The address, and the run that the cell belongs to. */
    ws_handover released[2];             /* By atomics in each half. */
    uint64_t accesses[WS_CELL_ACCESSES]; /* See race.c. Zero for none. */
    uint32_t callers[WS_CELL_ACCESSES];  /* Low halves, since all code under test is close by. */
} ws_cell;

/* For the eight bytes around the address. A cell stays in place until the next is made. */
ws_cell *ws_shadow_cell(uintptr_t address);
ws_cell *ws_shadow_find(uintptr_t address); /* NULL instead of making one. */
void ws_shadow_forget(ws_range range);
void ws_shadow_clear(void);

/* The memory that every run starts from. */
#pragma once

#include "world/space.h"

/* Marks one of our own variables as part of the snapshot. Each costs every run a copy, so anything
 * large belongs in the arena, behind a pointer. */
#define WS_RUN_STATE __attribute__((section("ws_run_state")))

/* Saves the range as it is now. `roots` says that it keeps heap blocks reachable. */
void ws_snapshot_add(ws_range range, bool roots);
void ws_snapshot_add_run_state(void);
void ws_snapshot_restore(void);
void ws_snapshot_visit_roots(void (*visit)(ws_range));

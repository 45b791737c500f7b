/* Statements that hold up the thread that polls them: slow work and blocking locks. */
#pragma once

#include "scenario/scene.h"

void ws_hazards_reset(void);

/* `compute` or `block`. Adds its time to what the poll has taken so far. */
void ws_work(const ws_task *task, uint64_t *worked_ns);

void ws_lock(ws_task *task);
void ws_unlock(ws_task *task);
void ws_unlock_all(ws_task *task);

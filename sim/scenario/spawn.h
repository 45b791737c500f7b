/* Giving tasks to the executor, and using the handles that it returns. */
#pragma once

#include "scenario/scene.h"

/* Makes a task that starts at `start`, and emits its spawn. The caller hands it to the executor. */
ws_task *ws_task_create(const ws_statement *start, uint32_t actor, uint8_t spawn_bits,
                        const ws_cursor *by);

/* A new instance of one of the scenario's tasks. */
void ws_spawn(uint32_t actor, const ws_cursor *by);

/* A detached task that runs only the statement at the cursor. Returns false if it was skipped. */
bool ws_spawn_helper(const ws_task *parent, void *awaited);

/* Each allows NULL, for a task that was never spawned. */
void ws_cancel(ws_task *task, const ws_cursor *by);
void ws_detach(ws_task *task, const ws_cursor *by);

/* Wakes a stoppable task, which then returns ready. */
void ws_stop_task(ws_task *task, const ws_cursor *by);

/* Bracket a call that may not overlap shutdown or destroy. */
void ws_call_begin(void);
void ws_call_end(void);
void ws_calls_await(void);

void ws_release_all_handles(const ws_cursor *by);

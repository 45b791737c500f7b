/* What the host does for an executor that has run out of work, or never does: it lands outside
 * steps and moves the clock. */
#pragma once

#include "scenario/scene.h"

void ws_idle_reset(void);

/* On a simulated thread. Delivers a step or moves the clock. Returns false if nothing is left. */
bool ws_make_move(void);

/* At the end of a poll, once ws_scene.attention_ns has passed. */
void ws_attend(void);

/* At the end of a poll of `task`, or of a drop if that is NULL, while ws_scene.feeding is set. Sees
 * to it that the executor has something to come back for. */
void ws_feed(const ws_task *task);

/* At the end of a poll that was not owed and made no progress. */
void ws_count_wasted_poll(const ws_task *task);

/* On the first thread, between calls: waits until the other threads have nothing to do. */
void ws_await_quiet(void);

/* Brackets `run` and `block_on`, the calls in which the first thread may park. */
void ws_set_driving(bool driving);

/* From the host, when no thread can run. Returns false for a deadlock. */
bool ws_resolve_stall(void);

/* Outside actors, whose steps land where the schedule says. */
#pragma once

#include "scenario/scene.h"

typedef struct {
    ws_cursor cursor; /* At its next step, or at what it waits for. */
    const ws_statement *end;
    void *awaited;         /* A timer, or the task that it joins. */
    uint32_t next_watcher; /* Of the signal that it waits for. */
    bool watching;
    bool stepping;
    bool remote; /* It has a thread of its own. */
} ws_outsider;

typedef WS_LIST(ws_outsider) ws_outsider_list;
extern ws_outsider_list ws_outsiders;

void ws_outside_reset(void);

/* After the starting tasks are spawned. Delivers the steps that land before the first poll. */
void ws_outside_begin(void);

bool ws_outsider_is_ready(ws_outsider *outsider);
void ws_outsider_step(ws_outsider *outsider);

/* Picks an actor that can step, or returns NULL: if there is none, or if `or_clock` is set and the
 * schedule would rather move the clock. */
ws_outsider *ws_outside_pick(bool or_clock);

/* Delivers the actor's step, and then any that land at once. */
void ws_outside_deliver(ws_outsider *outsider);

/* Delivers a step if one is due in this poll. Returns the poll at which to look again. */
uint64_t ws_outside_attend(void);

/* The signal has fired, so the actors that watch it are worth another look. */
void ws_outside_rouse(ws_signal *signal);

/* Has the next step land in the next poll, if no idle point comes first. */
void ws_outside_hurry(void);

/* The wakers that the host holds for tasks, and the signals that wake them. */
#pragma once

#include "scenario/scene.h"

struct ws_held {
    ws_held *sibling; /* In the task's `waits`. */
    ws_waker waker;
    ws_task *task;
    uint32_t poll;  /* The task's poll that it was cloned in. */
    uint32_t users; /* Its owner, and wakes in flight. 0 once it is dropped. */
    ws_signal *signal;
    ws_held *next, *previous; /* A ring of the signal's waiters. */
    ws_handover published, finished;
};

void ws_wakers_reset(void);

/* Replaces what `*slot` holds with a clone of the poll's waker. */
void ws_waker_keep(ws_held **slot, ws_task *task, const ws_waker *waker);
void ws_waker_drop(ws_held **slot); /* Of these three, each allows an empty slot. */
void ws_waker_wake(ws_held **slot, const ws_cursor *by);
void ws_waker_spend(ws_held **slot, const ws_cursor *by); /* Wakes and consumes it. */

/* Wakes the task through the waker of the poll that it is in. */
void ws_wake_self(ws_task *task, const ws_waker *waker, ws_audience audience);

/* Leaves a clone of the waker with the signal. Returns false if it has fired instead. */
bool ws_signal_wait(ws_signal *signal, ws_task *task, const ws_waker *waker);
void ws_signal_fire(ws_signal *signal, const ws_cursor *by);

/* Takes back the wakers that signals hold for the task, to be dropped with ws_waits_drop. */
ws_held *ws_waits_withdraw(ws_task *task);
void ws_waits_drop(ws_held *waits);

/* For teardown: drops every waker that is left, waking it first if `wake` is set. */
void ws_wakers_give_up(bool wake);

/* Call after a spawn or wake that made a poll owed. */
void ws_note_delivery(ws_task *task, uint32_t polls_before, const uint64_t *events_before);

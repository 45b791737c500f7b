/* The statements that wait for something other than one event. Each returns true once it is over,
 * and otherwise has arranged a wake. */
#pragma once

#include "scenario/scene.h"

void ws_awaits_reset(void);

bool ws_await_select(ws_task *task, const ws_waker *waker);
bool ws_await_join(ws_task *task, const ws_waker *waker);
bool ws_await_sleep(ws_task *task, const ws_waker *waker); /* `sleep` and `blocking`. */
bool ws_await_timeout(ws_task *task, const ws_waker *waker);
bool ws_await_respawn(ws_task *task, const ws_waker *waker);
bool ws_await_pingpong(ws_task *task, const ws_waker *waker);

/* For an endless statement: whether its event has fired, by itself or since the fuel ran out. */
bool ws_endless_is_over(const ws_cursor *at);

/* A quick part of that, which has no other effect than to burn fuel if it returns true. */
bool ws_endless_goes_on(const ws_statement *statement);

/* What `join` waits for next, or NULL if that is over. `*joined` starts as NULL. */
ws_signal *ws_join_signal(uint32_t actor, ws_task **joined);

/* Presents a ws_loop to the interpreter as a ws_executor. */
#pragma once

#include "wakesim.h"

/* They are about tasks and wakers, which here are the host's. */
enum { WS_FLAGS_NOT_FOR_LOOPS = WS_LATE_DROPS | WS_BORROWED_WAKERS | WS_NO_SPAWN_IN_DESTROY };

/* Makes it the stage's executor. Returns what is wrong with the table, or NULL. */
const char *ws_stage_set_loop(const ws_loop *loop);

const ws_loop *ws_stage_loop(void); /* NULL if the plug-in gave a ws_executor. */

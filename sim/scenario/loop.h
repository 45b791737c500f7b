/* Presents a ws_loop to the interpreter as a ws_executor. */
#pragma once

#include "wakesim.h"

/* Makes it the stage's executor. Returns what is wrong with the table, or NULL. */
const char *ws_stage_set_loop(const ws_loop *loop);

const ws_loop *ws_stage_loop(void); /* NULL if the plug-in gave a ws_executor. */

/* The statements that never wait, which tasks, destructors and outside actors share. */
#pragma once

#include "scenario/scene.h"

/* A guard or destructor of a task, or the count of an enclosing repeat. */
struct ws_cell {
    ws_cell *next;
    const ws_statement *statement;
    uint32_t loop;
};

void ws_actions_reset(void);
void ws_cell_push(ws_cell **stack, const ws_cursor *at);
ws_cell ws_cell_pop(ws_cell **stack);

/* Carries out the statement at the cursor, and moves on. */
void ws_act(ws_cursor *cursor);

/* The same for the END of a repeat. */
void ws_loop_again(ws_cursor *cursor);

void ws_fire_event(const ws_cursor *at, bool out_of_fuel);

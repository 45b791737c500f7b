/* Ending a run with a fault. Places are kept as addresses until the host asks for the text. */
#pragma once

#include "world/place.h"
#include "world/world.h"

#include <stdio.h>

enum { WS_FAULT_LINES_MAX = 10 };

extern uint64_t ws_world_runs; /* Begun in this process. */

void ws_fault_set(ws_kind kind, const char *site, const char *format, ...) WS_PRINTF(3, 4);
/* Adds the innermost function outside the standard libraries to the site. */
void ws_fault_add_site(const ws_stack *stack);
/* The same for the outermost function, of those inlined at the first address. */
void ws_fault_add_entry_site(const ws_stack *stack);
/* Adds "<text> in <function> (<file>:<line>)" to the message. */
void ws_fault_add_line(const ws_stack *stack, const char *format, ...) WS_PRINTF(2, 3);
/* Adds the name of the global variable at the address, if there is one. */
void ws_fault_add_global(uintptr_t address);
/* Adds ", in <function> (<file>:<line>)" to its first line, even in a run that is not explained. */
void ws_fault_end_with_place(const ws_stack *stack);

void ws_world_cut_short(void); /* ws_world_limit, once the fault is set. */

/* These are for simulated threads. */
_Noreturn void ws_world_stop(ws_stop reason);
_Noreturn void ws_crash(const char *site, const char *format, ...) WS_PRINTF(2, 3);
_Noreturn void ws_unmodelled(const char *call, const ws_stack *stack); /* NULL means here. */

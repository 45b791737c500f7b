/* Where in the code under test something happened. */
#pragma once

#include "core/base.h"

enum { WS_STACK_DEPTH = 24 };

/* Addresses within calls, the innermost first. Only frames of the code under test are kept. */
typedef struct {
    uint32_t count;
    uint32_t unbroken; /* How many come before the first frame that the simulator called. */
    uintptr_t pcs[WS_STACK_DEPTH];
} ws_stack;

ws_stack ws_stack_here(void);
ws_stack ws_stack_of_suspended(void *suspended);
ws_stack ws_stack_of_call(uintptr_t return_address);
void ws_stack_collect(ws_stack *stack); /* Leaves what it has found, should unwinding crash. */

typedef struct ws_place {
    char *function;
    char *source;                  /* "queue.c:41", or else the library's name. */
    bool standard;                 /* In a language's standard library. */
    const struct ws_place *caller; /* What this function was inlined into, or NULL. */
} ws_place;

/* From the host. The answer is kept for good. */
const ws_place *ws_place_at(uintptr_t pc);

/* The name of the global variable around the address, or NULL. The caller frees it. */
char *ws_global_at(uintptr_t address);

/* The places worth naming, the innermost first: all of them only if none is the user's own. */
size_t ws_stack_places(const ws_stack *stack, const ws_place **places, size_t wanted);

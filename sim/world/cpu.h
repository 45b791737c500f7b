/* All that depends on the processor. */
#pragma once

#include "core/base.h"

/* Suspends the caller into `*save`, and resumes what was suspended into `load`. */
void ws_cpu_switch(void **save, void *load);

/* Suspends the caller likewise, and calls `entry` on a new stack. It returns what to resume. */
void ws_cpu_start(void **save, void *stack_top, void *(*entry)(void));

/* Calls `visitor` so that an unwinder takes the suspended code for its caller. */
void ws_cpu_visit(void *suspended, void (*visitor)(void *), void *argument);

/* What a signal interrupted. `context` is the handler's third argument. */
enum { WS_CPU_REGISTERS = 16 };
uintptr_t ws_cpu_pc(const void *context);
uintptr_t ws_cpu_sp(const void *context);
uintptr_t ws_cpu_register(const void *context, size_t index);
bool ws_cpu_in_system_call(const void *context);
/* After a call through a bad pointer: makes it look as if the call itself had faulted. */
void ws_cpu_undo_call(void *context);

typedef enum {
    WS_RELOCATION_OTHER,
    WS_RELOCATION_ADDRESS,
    WS_RELOCATION_LOCAL_OFFSET,    /* A thread-local's distance from the thread pointer. */
    WS_RELOCATION_LOCAL_DESCRIPTOR /* A function that returns that distance, and its argument. */
} ws_relocation_kind;

ws_relocation_kind ws_cpu_relocation_kind(uint32_t type);
uintptr_t ws_cpu_thread_pointer(void);

/* Makes a descriptor return its own argument, and sets that to the distance that it gave before. */
void ws_cpu_flatten_descriptor(uintptr_t *descriptor);

/* Whether the machine code holds a compare-and-swap or an atomic add of its own. */
bool ws_cpu_has_atomics(const unsigned char *code, size_t size);

/* Makes a no-op of each instruction by which a spin loop in the function idles before a load. */
void ws_cpu_remove_pauses(unsigned char *code, size_t size);

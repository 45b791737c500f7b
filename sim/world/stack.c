#include "world/cpu.h"
#include "world/module.h"
#include "world/place.h"

#include <unwind.h>

enum { FRAMES_MAX = 256 };

typedef struct {
    ws_stack *stack;
    uint32_t frames;
    bool broken;
} walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
    walk *state = argument;
    ws_stack *stack = state->stack;
    int exact = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &exact);
    pc -= !exact;
    if (ws_module_at(pc)) {
        stack->pcs[stack->count++] = pc;
        if (!state->broken) stack->unbroken = stack->count;
    } else if (stack->count) {
        state->broken = true;
    }
    bool enough = stack->count == WS_STACK_DEPTH || ++state->frames == FRAMES_MAX;
    return enough ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void ws_stack_collect(ws_stack *stack) {
    *stack = (ws_stack){0};
    _Unwind_Backtrace(visit_frame, &(walk){.stack = stack});
}

ws_stack ws_stack_here(void) {
    ws_stack stack;
    ws_stack_collect(&stack);
    return stack;
}

static void collect(void *stack) {
    ws_stack_collect(stack);
}

ws_stack ws_stack_of_suspended(void *suspended) {
    ws_stack stack = {0};
    if (suspended) ws_cpu_visit(suspended, collect, &stack);
    return stack;
}

ws_stack ws_stack_of_call(uintptr_t return_address) {
    uint32_t count = ws_module_at(return_address - 1) != NULL;
    return (ws_stack){count, count, {return_address - 1}};
}

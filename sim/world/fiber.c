#include "world/fiber.h"

#include "world/cpu.h"

#if WS_ASAN
#include <sanitizer/asan_interface.h>
#endif

/* Stacks that all ended on a round address would compete for the same cache sets. */
enum { STAGGER_BYTES = 832, STAGGER_COUNT = 64 };

ws_fiber ws_host_fiber;
ws_fiber *ws_running_fiber = &ws_host_fiber;
static ws_fiber fibers[WS_FIBERS_MAX];

#if WS_ASAN
static bool leaving_host;

WS_UNSANITIZED static void announce_leaving(ws_fiber *from, const ws_fiber *to) {
    leaving_host = from == &ws_host_fiber;
    __sanitizer_start_switch_fiber(&from->fake_stack, (void *)to->stack.start,
                                   to->stack.end - to->stack.start);
}

WS_UNSANITIZED static void announce_arrival(void) {
    const void *start = NULL;
    size_t size = 0;
    __sanitizer_finish_switch_fiber(ws_running_fiber->fake_stack, &start, &size);
    if (leaving_host) ws_host_fiber.stack = (ws_range){(uintptr_t)start, (uintptr_t)start + size};
}

void ws_fiber_forget_frames(ws_range stack) {
    __asan_unpoison_memory_region((void *)stack.start, stack.end - stack.start);
}
#else
#define announce_leaving(from, to) ((void)0)
#define announce_arrival() ((void)0)

void ws_fiber_forget_frames(ws_range stack) {
    (void)stack;
}
#endif

WS_COLD static bool grow_stack(ws_fiber *fiber, uint32_t slot, size_t stack_bytes) {
    uintptr_t slot_end = WS_SPACE_STACKS + (slot + 1) * WS_STACK_SLOT;
    if (stack_bytes > WS_STACK_SLOT / 2) return false;
    uintptr_t end = slot_end - (size_t)(slot % STAGGER_COUNT) * STAGGER_BYTES;
    uintptr_t start = (end - stack_bytes) & ~(WS_PAGE - 1);
    uintptr_t mapped = fiber->stack.start ? fiber->stack.start : slot_end;
    if (!ws_space_map(start, mapped - start)) return false;
    fiber->stack = (ws_range){start, end};
    return true;
}

ws_fiber *ws_fiber_prepare(uint32_t slot, size_t stack_bytes) {
    ws_fiber *fiber = &fibers[slot];
    if (WS_UNLIKELY(fiber->stack.end - fiber->stack.start < stack_bytes) &&
        !grow_stack(fiber, slot, stack_bytes))
        return NULL;
    if (WS_ASAN && fiber->in_use) {
        ws_range frames = fiber->stack;
        uintptr_t lowest = (uintptr_t)fiber->suspended;
        if (ws_range_has(frames, lowest)) frames.start = lowest;
        ws_fiber_forget_frames(frames);
    }
    fiber->suspended = NULL;
    fiber->in_use = false;
    return fiber;
}

WS_UNSANITIZED static void *run_fiber(void) {
    announce_arrival();
    ws_fiber *self = ws_running_fiber;
    self->in_use = true;
    ws_fiber *next = ws_fiber_main();
    self->in_use = false;
    if (!next->suspended) ws_fiber_switch(next);
    announce_leaving(self, next);
    ws_running_fiber = next;
    return next->suspended;
}

WS_UNSANITIZED void ws_fiber_switch(ws_fiber *to) {
    ws_fiber *from = ws_running_fiber;
    announce_leaving(from, to);
    ws_running_fiber = to;
    if (WS_LIKELY(to->suspended))
        ws_cpu_switch(&from->suspended, to->suspended);
    else
        ws_cpu_start(&from->suspended, (void *)to->stack.end, run_fiber);
    announce_arrival();
}

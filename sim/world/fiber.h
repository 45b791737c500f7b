/* Stacks, and switching between them in a way that AddressSanitizer can follow. */
#pragma once

#include "world/space.h"

#if defined(__SANITIZE_ADDRESS__)
#define WS_ASAN 1
#elif defined(__has_feature)
#define WS_ASAN __has_feature(address_sanitizer)
#else
#define WS_ASAN 0
#endif

/* For code that reads other frames' memory, or that runs while the stack changes hands. */
#define WS_UNSANITIZED __attribute__((no_sanitize("address", "undefined")))

/* Each stack ends a slot of this size. The unmapped rest of the slot is its guard. */
#define WS_STACK_SLOT (1024 * WS_MIB)
enum { WS_FIBERS_MAX = 4096 };

typedef struct {
    void *suspended; /* NULL until it has begun. */
    ws_range stack;
    void *fake_stack; /* AddressSanitizer's. */
    bool in_use;      /* It has frames, live or abandoned. */
} ws_fiber;

extern ws_fiber ws_host_fiber;
extern ws_fiber *ws_running_fiber;

static inline bool ws_simulating(void) {
    return ws_running_fiber != &ws_host_fiber;
}

/* The fiber of that slot, ready to begin. NULL if there is no room for its stack. */
ws_fiber *ws_fiber_prepare(uint32_t slot, size_t stack_bytes);

void ws_fiber_switch(ws_fiber *to);

/* Every fiber begins here, in the scheduler. It returns the fiber to run next. */
ws_fiber *ws_fiber_main(void);

/* A signal handler is about to leave this stack without returning. */
void ws_fiber_forget_frames(ws_range stack);

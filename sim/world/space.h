/* Fixed addresses, so that code which hashes or compares pointers behaves alike in any process. */
#pragma once

#include "core/base.h"

/* Clear of the kernel's own choices, and of AddressSanitizer's. Only what is used gets mapped. */
#define WS_SPACE_ARENA ((uintptr_t)0x200000000000)
#define WS_SPACE_BLOCKS ((uintptr_t)0x200200000000)
#define WS_SPACE_TRAPS ((uintptr_t)0x200400000000) /* Never mapped. */
#define WS_SPACE_POOLS ((uintptr_t)0x220000000000)
#define WS_SPACE_STACKS ((uintptr_t)0x240000000000)

#define WS_PAGE ((size_t)4096)
#define WS_MIB ((size_t)1 << 20)
#define WS_ROUND_UP(value, unit) (((value) + (unit)-1) & ~((size_t)(unit)-1))

typedef struct {
    uintptr_t start, end;
} ws_range;

static inline bool ws_range_has(ws_range range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}

static inline bool ws_space_is_stack(uintptr_t address) {
    return address >> 42 == WS_SPACE_STACKS >> 42;
}

bool ws_space_map(uintptr_t address, size_t bytes); /* Zeroed. False if there is no room. */

/* Between these, the kernel puts new mappings at a fixed address, whatever it has randomised. */
void ws_space_steer(void);
void ws_space_release(void);

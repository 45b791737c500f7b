#include "world/heap_fault.h"

#include "core/words.h"
#include "world/fault.h"
#include "world/watchdog.h"

/* Unwinding is slow, so later blocks make do with the caller alone. */
enum { REMEMBERED_BLOCKS = 4096, REMEMBERED_MAX = 20000 };

typedef struct {
    uintptr_t caller; /* Tells whether the stack still belongs to the block. */
    uint64_t run;
    ws_stack stack;
} remembered_stack;

static remembered_stack (*remembered)[2];

WS_COLD void ws_heap_remember_stack(const ws_block *block) {
    static uint64_t run;
    static size_t count;
    if (run != ws_world_runs) count = 0;
    run = ws_world_runs;
    if (block - WS_BLOCKS >= REMEMBERED_BLOCKS || count++ >= REMEMBERED_MAX) return;
    if (!remembered) remembered = ws_map(REMEMBERED_BLOCKS * sizeof *remembered, false);
    bool freed = block->state == WS_BLOCK_FREED;
    remembered_stack *entry = &remembered[block - WS_BLOCKS][freed];
    *entry =
        (remembered_stack){freed ? block->freed_at : block->allocated_at, run, ws_stack_here()};
    ws_watchdog_feed();
}

static void add_history(const ws_block *block, bool freed, bool in_site) {
    uintptr_t caller = freed ? block->freed_at : block->allocated_at;
    ws_stack stack = ws_stack_of_call(caller);
    if (in_site) ws_fault_add_site(&stack);
    if (remembered && block - WS_BLOCKS < REMEMBERED_BLOCKS) {
        const remembered_stack *entry = &remembered[block - WS_BLOCKS][freed];
        if (entry->run == ws_world_runs && entry->caller == caller) stack = entry->stack;
    }
    if (caller) ws_fault_add_line(&stack, freed ? "freed" : "allocated");
}

void ws_heap_describe_origin(const ws_block *block) {
    add_history(block, false, false);
}

void ws_heap_describe_use(const ws_block *block, const char *verb, const ws_stack *use) {
    ws_fault_set(WS_USE_AFTER_FREE, "", "A block of %u byte%s was %s after it had been freed.",
                 block->size, ws_plural(block->size), verb);
    if (use) ws_fault_add_line(use, "%s", verb);
    /* One early free has many victims, so it is the free that tells such bugs apart. */
    add_history(block, true, true);
    ws_heap_describe_origin(block);
}

void ws_heap_describe_leak(const ws_block *block, size_t block_count, size_t bytes) {
    ws_fault_set(WS_LEAK, "", "%zu block%s of memory (%zu bytes) can no longer be reached.",
                 block_count, ws_plural(block_count), bytes);
    add_history(block, false, true);
}

/* One block that is too small has many victims, so it is the allocation that tells such bugs apart.
 */
static void describe_overrun(const ws_block *block, const char *verb, const ws_stack *stack,
                             const char *doing) {
    ws_fault_set(WS_CRASH, "heap overrun", "A block of %u byte%s was %s past its end.", block->size,
                 ws_plural(block->size), verb);
    ws_fault_add_line(stack, "%s", doing);
    add_history(block, false, true);
}

WS_COLD void ws_heap_check_closely(const void *address, const char *verb) {
    const ws_block *block = ws_arena_find((uintptr_t)address);
    if (!block || (block->state != WS_BLOCK_FREED &&
                   address < (void *)ws_fence_after(ws_block_bytes(block), block->size)))
        return;
    ws_stack use = ws_stack_here();
    if (block->state == WS_BLOCK_FREED)
        ws_heap_describe_use(block, verb, &use);
    else
        describe_overrun(block, verb, &use, verb);
    ws_world_stop(WS_STOP_FAULT);
}

WS_COLD void ws_heap_bad_free(const void *pointer) {
    ws_heap_check_closely(pointer, "freed again");
    const ws_block *block = ws_arena_find((uintptr_t)pointer);
    if (!block || ws_block_bytes(block) != pointer)
        ws_crash("invalid free", "A pointer that no allocation returned was freed.");
    if (*ws_fence_after(ws_block_bytes(block), block->size) == WS_FENCE)
        ws_crash("heap overrun", "Something wrote outside its block, just before the one that is "
                                 "now being freed.");
    ws_stack here = ws_stack_here();
    describe_overrun(block, "written to", &here, "noticed");
    ws_world_stop(WS_STOP_FAULT);
}

/* Plain accesses, as -fsanitize=thread reports them. */
#include "os/hooks.h"
#include "os/model.h"
#include "world/heap_fault.h"
#include "world/race.h"
#include "world/spin.h"

WS_NOINLINE static void step_at(const void *address, size_t size, bool writes, uintptr_t caller) {
    /* Another thread rarely sees this one's stack, and its own step will do when it does. */
    if (ws_range_has(ws_self->fiber->stack, (uintptr_t)address))
        ws_spin_count(address, 0);
    else
        ws_race_step_at_access(address, size, writes, caller);
}

static WS_INLINE void on_access(const void *address, size_t size, bool writes, uintptr_t caller) {
    if (writes) ws_scheduler.writes += !ws_space_is_stack((uintptr_t)address);
    if (WS_UNLIKELY(ws_scheduler.steps_at_accesses))
        step_at(address, size, writes, caller);
    else if (!writes && ws_threads.started > 1)
        ws_spin_count(address, 0);
    ws_heap_check(address, writes ? "written to" : "read");
    if (ws_race_tracking) ws_race_access(address, size, writes, caller);
}

WS_NOINLINE void ws_on_range(const void *address, size_t size, bool writes, uintptr_t caller) {
    if (!size) return;
    on_access(address, size, writes, caller);
    const char *end = (const char *)address + size;
    for (const char *word = (const char *)(((uintptr_t)address | 7) + 1);
         word < end && ws_arena_has(word); word += 8)
        ws_heap_check(word, writes ? "written to" : "read");
}

/* The common ones each get a copy of the checks, for their own size. */
#define ACCESS(handler, name, size, writes)                                                        \
    WS_TSAN_HOOK(void, name, const void *address) {                                                \
        handler(address, size, writes, WS_CALLER);                                                 \
    }
#define RARE_ACCESSES(prefix, size)                                                                \
    ACCESS(ws_on_range, prefix##volatile_read##size, size, false)                                  \
    ACCESS(ws_on_range, prefix##volatile_write##size, size, true)                                  \
    ACCESS(ws_on_range, prefix##read_write##size, size, true)
#define ACCESSES(size)                                                                             \
    ACCESS(on_access, read##size, size, false)                                                     \
    ACCESS(on_access, write##size, size, true)                                                     \
    ACCESS(ws_on_range, unaligned_read##size, size, false)                                         \
    ACCESS(ws_on_range, unaligned_write##size, size, true)                                         \
    RARE_ACCESSES(, size)                                                                          \
    RARE_ACCESSES(unaligned_, size)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
ACCESS(ws_on_range, vptr_read, sizeof(void *), false)

/* A destructor begins by storing the pointer that is there already, which harms nobody. */
WS_TSAN_HOOK(void, vptr_update, void *const *address, const void *table) {
    if (*address != table) ws_on_range(address, sizeof *address, true, WS_CALLER);
}

WS_TSAN_HOOK(void, read_range, const void *address, size_t size) {
    ws_on_range(address, size, false, WS_CALLER);
}

WS_TSAN_HOOK(void, write_range, const void *address, size_t size) {
    ws_on_range(address, size, true, WS_CALLER);
}

/* The annotations by which code tells ThreadSanitizer of an order that it cannot see. */
WS_TSAN_HOOK(void, acquire, const void *address) {
    ws_race_acquire_at(address);
}

WS_TSAN_HOOK(void, release, const void *address) {
    ws_race_release_at(address);
}

#define IGNORED(name)                                                                              \
    WS_TSAN_HOOK(void, name, void) {}
IGNORED(init)
IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(ignore_thread_begin)
IGNORED(ignore_thread_end)
IGNORED(atomic_signal_fence)

/* Atomics, as -fsanitize=thread reports them. Each is a scheduling step, and since only one thread
 * runs at a time, plain operations then carry it out. Every execution is sequentially consistent;
 * the memory orders decide only what counts as a race. */
#include "os/hooks.h"
#include "os/sync.h"
#include "world/heap_fault.h"
#include "world/race.h"
#include "world/rust_std.h"
#include "world/snapshot.h"

enum { ORDER_MASK = 0x7fff }; /* gcc keeps hints above the order. */

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef unsigned __int128 word128;

static WS_INLINE void before(const void *address, uint64_t value, uintptr_t caller) {
    ws_step(address, value, caller);
    ws_heap_check(address, "used atomically");
}

static WS_INLINE void after(const void *address, size_t size, ws_atomic_kind kind, int order,
                            uintptr_t caller) {
    if (ws_race_tracking) ws_race_atomic(address, size, kind, order & ORDER_MASK, caller);
}

/* Never twice in a row, so that a retry gets through. */
static bool fails_weakly(void) {
    static WS_RUN_STATE bool failed;
    failed = !failed && ws_threads.started > 1 && ws_happens_spuriously();
    return failed;
}

#define UPDATE(bits, name, result)                                                                 \
    WS_TSAN_HOOK(word##bits, atomic##bits##_##name, word##bits *address, word##bits operand,       \
                 int order) {                                                                      \
        before(address, (uint64_t)*address, WS_CALLER);                                            \
        word##bits old = *address;                                                                 \
        *address = (word##bits)(result);                                                           \
        ws_scheduler.updates += *address != old;                                                   \
        after(address, sizeof old, WS_ATOMIC_UPDATE, order, WS_CALLER);                            \
        return old;                                                                                \
    }

#define SWAP(bits, name, weak)                                                                     \
    WS_TSAN_HOOK(int, atomic##bits##_compare_exchange_##name, word##bits *address,                 \
                 word##bits *expected, word##bits desired, int order, int failure_order) {         \
        return swap##bits(address, expected, desired, order, failure_order, weak, WS_CALLER);      \
    }

#define ATOMICS(bits)                                                                              \
    WS_TSAN_HOOK(word##bits, atomic##bits##_load, const word##bits *address, int order) {          \
        if (sizeof *address == sizeof(size_t) && address == ws_rust_panic_count && !*address)      \
            return 0;                                                                              \
        before(address, (uint64_t)*address, WS_CALLER);                                            \
        after(address, sizeof *address, WS_ATOMIC_LOAD, order, WS_CALLER);                         \
        return *address;                                                                           \
    }                                                                                              \
    WS_TSAN_HOOK(void, atomic##bits##_store, word##bits *address, word##bits value, int order) {   \
        before(address, ~(uint64_t)value, WS_CALLER);                                              \
        ws_scheduler.updates += *address != value;                                                 \
        *address = value;                                                                          \
        after(address, sizeof value, WS_ATOMIC_STORE, order, WS_CALLER);                           \
    }                                                                                              \
    UPDATE(bits, exchange, operand)                                                                \
    UPDATE(bits, fetch_add, old + operand)                                                         \
    UPDATE(bits, fetch_sub, old - operand)                                                         \
    UPDATE(bits, fetch_and, old &operand)                                                          \
    UPDATE(bits, fetch_or, old | operand)                                                          \
    UPDATE(bits, fetch_xor, old ^ operand)                                                         \
    UPDATE(bits, fetch_nand, ~(old & operand))                                                     \
    static bool swap##bits(word##bits *address, word##bits *expected, word##bits desired,          \
                           int order, int failure_order, bool weak, uintptr_t caller) {            \
        before(address, (uint64_t)*address, caller);                                               \
        bool swaps = *address == *expected && !(weak && fails_weakly());                           \
        ws_scheduler.updates += swaps;                                                             \
        *(swaps ? address : expected) = swaps ? desired : *address;                                \
        after(address, sizeof desired, swaps ? WS_ATOMIC_UPDATE : WS_ATOMIC_LOAD,                  \
              swaps ? order : failure_order, caller);                                              \
        return swaps;                                                                              \
    }                                                                                              \
    SWAP(bits, strong, false)                                                                      \
    SWAP(bits, weak, true)                                                                         \
    WS_TSAN_HOOK(word##bits, atomic##bits##_compare_exchange_val, word##bits *address,             \
                 word##bits expected, word##bits desired, int order, int failure_order) {          \
        swap##bits(address, &expected, desired, order, failure_order, false, WS_CALLER);           \
        return expected;                                                                           \
    }

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
ATOMICS(128)

WS_TSAN_HOOK(void, atomic_thread_fence, int order) {
    if (ws_race_tracking) ws_race_fence(order & ORDER_MASK);
}

/* libatomic's functions of a fixed size take the same arguments. */
#define IN_LIBRARY(name, hook) WS_MODEL_AS(__atomic_##name##_16, hook_atomic128_##hook)
#define SAME(name) IN_LIBRARY(name, name)

const ws_import ws_atomics_imports[] = {SAME(load),
                                        SAME(store),
                                        SAME(exchange),
                                        SAME(fetch_add),
                                        SAME(fetch_sub),
                                        SAME(fetch_and),
                                        SAME(fetch_or),
                                        SAME(fetch_xor),
                                        SAME(fetch_nand),
                                        IN_LIBRARY(compare_exchange, compare_exchange_strong),
                                        {0}};

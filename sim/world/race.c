#include "world/race.h"

#include "world/arena.h"
#include "world/fault.h"
#include "world/module.h"
#include "world/shadow.h"
#include "world/vector_clock.h"

#include <errno.h>

enum { RACING = WS_ACCESS_WRITES | WS_ACCESS_PLAIN }; /* What a racing pair has between them. */

bool ws_race_tracking;

void ws_race_reset(void) {
    ws_race_tracking = false;
}

static void tick(const ws_thread *thread) {
    ws_vector_clock(thread->clock)[thread->number]++;
}

void ws_race_start_thread(ws_thread *thread) {
    if (thread->number == 1) {
        const ws_image_facts *image = ws_image();
        ws_race_tracking = image->instrumented_accesses && !image->hidden_synchronisation &&
                           !ws_world.ignore_races;
        if (!ws_race_tracking) return;
        ws_shadow_clear();
        ws_vector_clocks_begin();
        ws_vector_clock_copy(&ws_self->clock, 0);
        tick(ws_self);
    }
    if (!ws_race_tracking) return;
    ws_vector_clocks_widen(ws_threads.started);
    ws_handover_release(&thread->clock);
    tick(thread);
}

static const char *verb_for(uint8_t kind) {
    static const char *const verbs[] = {"read it atomically", "wrote it atomically", "read it",
                                        "wrote it"};
    return kind & WS_ACCESS_FREES ? "freed it" : verbs[kind];
}

WS_COLD _Noreturn static void report(uintptr_t address, ws_access earlier, uint8_t kind,
                                     uintptr_t caller) {
    ws_fault_set(WS_DATA_RACE, "",
                 "Threads %u and %u use the same memory, and nothing orders them.", earlier.thread,
                 ws_threads.current);
    ws_stack first = ws_stack_of_call(earlier.caller);
    ws_stack second = ws_stack_of_call(caller);
    ws_fault_add_site(&first);
    ws_fault_add_site(&second);
    if (ws_world.explain) second = ws_stack_here();
    ws_fault_add_line(&first, "thread %u %s", earlier.thread, verb_for(earlier.kind));
    ws_fault_add_line(&second, "thread %u %s", ws_threads.current, verb_for(kind));
    const ws_block *block = ws_arena_find(address);
    if (block) {
        ws_stack allocation = ws_stack_of_call(block->allocated_at);
        ws_fault_add_line(&allocation, "allocated");
    }
    ws_world_stop(WS_STOP_FAULT);
}

/* All simulated threads have it at one address, though each has its own value. */
WS_COLD static bool is_errno(uintptr_t address) {
    return address / WS_CELL_BYTES == (uintptr_t)&errno / WS_CELL_BYTES;
}

/* Checks the access against those remembered, and puts it in the place of any that it covers. */
static WS_INLINE void check_cell(ws_cell *cell, uint8_t bytes, uint8_t kind, uintptr_t caller) {
    const ws_thread *self = ws_self;
    const int32_t *clock = ws_vector_clock(self->clock);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cell->access_count; i++) {
        ws_access old = cell->accesses[i];
        bool ordered = old.time <= clock[old.thread];
        bool conflicts = ((old.bytes & bytes) != 0) & (((old.kind | kind) & RACING) == RACING);
        if (WS_UNLIKELY(!ordered & conflicts) && !is_errno(cell->address))
            report(cell->address, old, kind, caller);
        bool covered = ordered & !((old.bytes & ~bytes) | (old.kind & ~kind));
        cell->accesses[kept] = old;
        kept += !covered;
    }
    /* Forgetting an access can only miss a race. The oldest stays, being most often the write. */
    if (WS_UNLIKELY(kept == WS_CELL_ACCESSES)) {
        cell->accesses[1 + self->number % (WS_CELL_ACCESSES - 1)] = cell->accesses[--kept];
    }
    cell->accesses[kept] =
        (ws_access){caller, clock[self->number], (uint16_t)self->number, bytes, kind};
    cell->access_count = kept + 1;
}

static WS_INLINE uint8_t byte_mask(uintptr_t address, size_t size) {
    return (uint8_t)(((1U << WS_MIN(size, WS_CELL_BYTES)) - 1) << address % WS_CELL_BYTES);
}

static uintptr_t cell_address(const void *address) {
    return (uintptr_t)address & ~(uintptr_t)(WS_CELL_BYTES - 1);
}

WS_NOINLINE static void check_range(uintptr_t at, uintptr_t end, uint8_t kind, uintptr_t caller) {
    while (at < end) {
        uintptr_t start = cell_address((void *)at);
        ws_cell *cell = kind & WS_ACCESS_FREES ? ws_shadow_find(start) : ws_shadow_cell(start);
        if (cell) check_cell(cell, byte_mask(at, end - at), kind, caller);
        at = start + WS_CELL_BYTES;
    }
}

WS_INLINE void ws_race_access(const void *address, size_t size, bool writes, uintptr_t caller) {
    uint8_t kind = WS_ACCESS_PLAIN | (writes ? WS_ACCESS_WRITES : 0);
    uintptr_t at = (uintptr_t)address;
    if (WS_LIKELY(at % WS_CELL_BYTES + size <= WS_CELL_BYTES))
        check_cell(ws_shadow_cell(cell_address(address)), byte_mask(at, size), kind, caller);
    else
        check_range(at, at + size, kind, caller);
}

void ws_race_free(const void *address, size_t size, uintptr_t caller) {
    /* The C++ library frees some things by counts of its own, which we cannot see. */
    const ws_module *module = ws_module_at(caller);
    if (module && module->instrumented_accesses)
        check_range((uintptr_t)address, (uintptr_t)address + size, RACING | WS_ACCESS_FREES,
                    caller);
}

static bool acquires(int order) {
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static bool releases(int order) {
    return order >= __ATOMIC_RELEASE;
}

static ws_handover *handover_in(ws_cell *cell, const void *address) {
    return &cell->released[(uintptr_t)address / 4 % 2];
}

void ws_race_release_at(const void *address) {
    if (ws_race_tracking)
        ws_handover_release(handover_in(ws_shadow_cell(cell_address(address)), address));
}

void ws_race_acquire_at(const void *address) {
    if (ws_race_tracking)
        ws_handover_acquire(handover_in(ws_shadow_cell(cell_address(address)), address));
}

WS_INLINE void ws_race_atomic(const void *address, size_t size, ws_atomic_kind kind, int order,
                              uintptr_t caller) {
    ws_thread *self = ws_self;
    ws_cell *cell = ws_shadow_cell(cell_address(address));
    ws_handover *released = handover_in(cell, address);
    if (kind != WS_ATOMIC_STORE)
        ws_vector_clock_join(acquires(order) ? &self->clock : &self->unfenced_acquire, *released);
    check_cell(cell, byte_mask((uintptr_t)address, size),
               kind == WS_ATOMIC_LOAD ? 0 : WS_ACCESS_WRITES, caller);
    if (kind == WS_ATOMIC_LOAD) return;
    if (!releases(order)) {
        if (self->fenced_release) ws_vector_clock_join(released, self->fenced_release);
    } else if (kind == WS_ATOMIC_STORE && size >= 4) {
        /* A store starts a new release sequence. Smaller atomics share a clock, and only add. */
        ws_vector_clock_copy(released, self->clock);
        tick(self);
    } else {
        ws_handover_release(released);
    }
}

void ws_race_fence(int order) {
    if (acquires(order)) ws_handover_acquire(&ws_self->unfenced_acquire);
    if (releases(order)) ws_handover_release(&ws_self->fenced_release);
}

void ws_race_forget(ws_range range) {
    if (ws_race_tracking) ws_shadow_forget(range);
}

static void find_witness(ws_range bytes, bool writes, uintptr_t caller) {
    for (uint32_t i = 0; i < ws_threads.runnable; i++) {
        const ws_thread *other = ws_scheduler.runnable[i];
        ws_range theirs = other->access.bytes;
        if (theirs.start >= bytes.end || bytes.start >= theirs.end) continue;
        if ((!writes && !other->access.writes) || is_errno(bytes.start)) continue;
        ws_access earlier = {.caller = other->caller,
                             .thread = (uint16_t)other->number,
                             .kind = WS_ACCESS_PLAIN | other->access.writes};
        report(bytes.start, earlier, WS_ACCESS_PLAIN | writes, caller);
    }
}

WS_NOINLINE void ws_race_step_at_access(const void *address, size_t size, bool writes,
                                        uintptr_t caller) {
    ws_thread *self = ws_self;
    ws_range bytes = {(uintptr_t)address, (uintptr_t)address + size};
    if (!ws_world.ignore_races) find_witness(bytes, writes, caller);
    self->access.bytes = bytes;
    self->access.writes = writes;
    ws_step(address, writes, caller);
    self->access.bytes = (ws_range){0};
}

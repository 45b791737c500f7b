#include "world/race.h"

#include "world/module.h"
#include "world/race_report.h"
#include "world/shadow.h"
#include "world/vector_clock.h"
#include "world/world.h"

bool ws_race_tracking;

void ws_race_reset(void) {
    ws_race_tracking = false;
    ws_race_touched = NULL;
}

void ws_race_start_thread(ws_thread *thread) {
    if (thread->number == 1) {
        const ws_image_facts *image = ws_image();
        ws_race_tracking = image->instrumented_accesses && !image->hidden_synchronisation &&
                           !ws_world.ignore_races;
        if (ws_race_tracking) ws_shadow_clear();
    }
    if (ws_race_tracking) ws_vector_clocks_add_thread(thread);
}

static WS_INLINE bool is_ordered(uint64_t earlier, const int32_t *times) {
    return (int32_t)(earlier >> WS_TIME_SHIFT) <= times[thread_of(earlier)];
}

/* Whatever would race with the earlier access would race with this one too, if they are ordered. */
static WS_INLINE bool covers(uint64_t access, uint64_t earlier) {
    return !(earlier & ~access & (BYTES | RACING));
}

WS_NOINLINE static void check_fully(ws_cell *cell, uintptr_t address, uint64_t access,
                                    uintptr_t caller) {
    const int32_t *times = ws_self->times;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < WS_CELL_ACCESSES; i++) {
        uint64_t earlier = cell->accesses[i];
        bool ordered = is_ordered(earlier, times);
        if (!ordered && (earlier & access & BYTES) && ((earlier | access) & RACING) == RACING)
            ws_race_report(address, earlier, cell->callers[i], access, caller);
        cell->accesses[i] = 0;
        if (ordered && covers(access, earlier)) continue;
        cell->callers[kept] = cell->callers[i];
        cell->accesses[kept++] = earlier;
    }
    /* Forgetting an access can only miss a race. The oldest stays, being most often the write. */
    if (kept == WS_CELL_ACCESSES) kept = 1 + thread_of(access) % (WS_CELL_ACCESSES - 1);
    cell->accesses[kept] = access;
    cell->callers[kept] = (uint32_t)caller;
}

/* Most cells hold a write and perhaps a read, both ordered before the access. */
static WS_INLINE void check_cell(ws_cell *cell, uintptr_t address, size_t size, uint32_t kind,
                                 uintptr_t caller) {
    const ws_thread *self = ws_self;
    const int32_t *times = self->times;
    uint32_t bytes = (((1U << size) - 1) << address % WS_CELL_BYTES) & BYTES;
    uint64_t access = self->stamp | kind | bytes;
    if (WS_UNLIKELY(caller == ws_race_watched.caller)) ws_race_keep_stack(address);
    uint64_t first = cell->accesses[0];
    uint64_t second = cell->accesses[1];
    if (WS_UNLIKELY(cell->accesses[2] || !is_ordered(first, times) || !is_ordered(second, times) ||
                    !covers(access, second))) {
        check_fully(cell, address, access, caller);
    } else if (covers(access, first)) {
        cell->accesses[0] = access;
        cell->accesses[1] = 0;
        cell->callers[0] = (uint32_t)caller;
    } else {
        cell->accesses[1] = access;
        cell->callers[1] = (uint32_t)caller;
    }
}

WS_NOINLINE static void check_range(uintptr_t at, uintptr_t end, uint32_t kind, uintptr_t caller) {
    for (; at < end; at = (at | (WS_CELL_BYTES - 1)) + 1) {
        ws_cell *cell = kind & FREES ? ws_shadow_find(at) : ws_shadow_cell(at);
        if (cell) check_cell(cell, at, WS_MIN(end - at, WS_CELL_BYTES), kind, caller);
    }
}

WS_INLINE void ws_race_access(const void *address, size_t size, bool writes, uintptr_t caller) {
    uint32_t kind = PLAIN | (writes ? WRITES : 0);
    uintptr_t at = (uintptr_t)address;
    if (size == WS_CELL_BYTES && WS_LIKELY(at % WS_CELL_BYTES == 0))
        check_cell(ws_shadow_cell(at), at - at % WS_CELL_BYTES, size, kind, caller);
    else if (WS_LIKELY(at % WS_CELL_BYTES + size <= WS_CELL_BYTES))
        check_cell(ws_shadow_cell(at), at, size, kind, caller);
    else
        check_range(at, at + size, kind, caller);
}

void ws_race_free(const void *address, size_t size, uintptr_t caller) {
    /* The C++ library frees some things by counts of its own, which we cannot see. */
    const ws_module *module = ws_module_at(caller);
    if (module && module->instrumented_accesses)
        check_range((uintptr_t)address, (uintptr_t)address + size, RACING | FREES, caller);
}

void ws_race_touch(const void *token, bool writes, const ws_race_subject *subject,
                   uintptr_t caller) {
    ws_race_touched = subject;
    check_range((uintptr_t)token, (uintptr_t)token + 1, PLAIN | (writes ? WRITES : 0), caller);
    ws_race_touched = NULL;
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
        ws_handover_release(handover_in(ws_shadow_cell((uintptr_t)address), address));
}

void ws_race_acquire_at(const void *address) {
    if (ws_race_tracking)
        ws_handover_acquire(handover_in(ws_shadow_cell((uintptr_t)address), address));
}

WS_INLINE void ws_race_atomic(const void *address, size_t size, ws_atomic_kind kind, int order,
                              uintptr_t caller) {
    ws_cell *cell = ws_shadow_cell((uintptr_t)address);
    ws_handover *released = handover_in(cell, address);
    if (kind != WS_ATOMIC_STORE) {
        if (acquires(order))
            ws_handover_acquire(released);
        else
            ws_vector_clock_join(&ws_self->unfenced_acquire, *released);
    }
    check_cell(cell, (uintptr_t)address & ~(WS_MIN(size, WS_CELL_BYTES) - 1),
               WS_MIN(size, WS_CELL_BYTES), kind == WS_ATOMIC_LOAD ? 0 : WRITES, caller);
    if (kind == WS_ATOMIC_LOAD) return;
    if (!releases(order)) {
        if (ws_self->fenced_release) ws_vector_clock_join(released, ws_self->fenced_release);
    } else if (kind == WS_ATOMIC_STORE ? size >= 4 : acquires(order)) {
        /* A store starts a new release sequence. Smaller atomics share a clock, and only add. */
        ws_handover_replace(released);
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
        uint64_t earlier =
            other->number << WS_THREAD_SHIFT | PLAIN | (other->access.writes ? WRITES : 0);
        if (writes || other->access.writes)
            ws_race_report(bytes.start, earlier, (uint32_t)other->caller,
                           PLAIN | (writes ? WRITES : 0), caller);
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

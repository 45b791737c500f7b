#include "world/spin.h"

#include "core/words.h"
#include "world/clock.h"
#include "world/fault.h"

/* A slice is counted in steps that see something new. Most go unwatched; then one is marked, and if
 * a later one is just like it, with no progress between, the thread is in a loop that gets nowhere.
 */
enum { SLICE = 2048, REPEAT_COST = 64, YIELD_COST = 256, UNWATCHED_STEPS = 128, CYCLE_MAX = 16 };

/* Virtual time passes at about the real rate for the first slices, so that a bounded spin before
 * parking stays short. After that it speeds up, so that waiting out a timer stays cheap. */
enum { HONEST_SLICES = 512, SLICES_PER_LONG_NAP = 16, SLICES_MAX = 1 << 15 };
enum { SPINNING_SLICE_NS = 256, WORKING_SLICE_NS = 8 * SLICE };
#define DOUBLING_NAP_NS (50 * WS_MS)
#define NAP_MOST_NS (3600 * WS_SECOND)

/* The stretch since the last event that showed progress. */
static struct {
    uint64_t run, progress;
    uint64_t lap; /* Moves on with each nap. Threads note the lap in which they used up a slice. */
    uint64_t changes, changed_in; /* What memory had come to, and the slice in which it last did. */
    uint64_t nap_ns;
    uint32_t slices, napped_in;
} quiet;

static bool all_spin(void) {
    for (uint32_t i = 0; i < ws_threads.runnable; i++)
        if (ws_scheduler.runnable[i]->spun_in != quiet.lap) return false;
    return true;
}

/* A plain program has no events, so it shows progress by what it changes. */
static bool has_worked_since(uint32_t slice) {
    return !quiet.progress && quiet.changed_in > slice;
}

static void give_up(void) {
    if (has_worked_since(SLICES_MAX / 2) ||
        (!quiet.progress && ws_clock_next_deadline() != WS_NEVER))
        ws_world_limit_of_endurance(SLICES_MAX, "time slices");
    ws_stack stack = ws_stack_here();
    ws_fault_set(WS_HANG, "spinning", "The code spins for ever: no thread makes progress.");
    ws_fault_add_line(&stack, "thread %u spins", ws_threads.current);
    ws_world_stop(WS_STOP_FAULT);
}

static void nap_if_due(void) {
    uint32_t slices = quiet.slices - quiet.napped_in;
    bool works = has_worked_since(quiet.napped_in);
    bool honest = quiet.slices < (works ? SLICES_MAX / 2 : HONEST_SLICES);
    if (slices < (honest ? quiet.napped_in : SLICES_PER_LONG_NAP) || !all_spin()) return;
    uint64_t growth_ns = quiet.nap_ns < DOUBLING_NAP_NS ? quiet.nap_ns + WS_US : quiet.nap_ns / 16;
    quiet.nap_ns = honest ? (uint64_t)slices * (works ? WORKING_SLICE_NS : SPINNING_SLICE_NS)
                          : WS_MIN(quiet.nap_ns + growth_ns, NAP_MOST_NS);
    quiet.napped_in = quiet.slices;
    quiet.lap++;
    ws_scheduler_nap(quiet.nap_ns);
}

static void end_slice(void) {
    ws_self->slice = SLICE;
    if (!ws_simulating()) return;
    if (quiet.run != ws_world_runs || quiet.progress != ws_scheduler_progress()) {
        quiet = (__typeof__(quiet)){ws_world_runs, ws_scheduler_progress(), .lap = quiet.lap + 1};
    } else {
        ws_self->spun_in = quiet.lap;
        quiet.slices++;
        if (quiet.changes != ws_scheduler_changes()) quiet.changed_in = quiet.slices;
        if (quiet.slices >= SLICES_MAX) give_up();
        nap_if_due();
    }
    quiet.changes = ws_scheduler_changes();
    ws_thread_give_way();
}

void ws_spin_begin(ws_thread *thread) {
    thread->slice = SLICE;
    thread->unwatched = UNWATCHED_STEPS;
    thread->since_mark = 0;
    thread->spun_in = UINT64_MAX;
}

WS_NOINLINE bool ws_spin_look(const void *object, uint64_t state) {
    ws_thread *self = ws_self;
    uint64_t likeness = (uintptr_t)object + state * 0x9e3779b97f4a7c15 +
                        ((ws_scheduler_progress() + ws_scheduler.writes) << 47);
    self->unwatched = 0;
    if (!self->since_mark) {
        self->mark = likeness;
        self->since_mark = 1;
    } else if (likeness == self->mark) {
        self->slice -= (int32_t)self->since_mark * REPEAT_COST;
        self->since_mark = 1;
    } else if (++self->since_mark > CYCLE_MAX) {
        self->slice -= UNWATCHED_STEPS + CYCLE_MAX;
        self->unwatched = UNWATCHED_STEPS;
        self->since_mark = 0;
    }
    if (self->slice >= 0) return false;
    end_slice();
    return true;
}

void ws_thread_yield(void) {
    ws_self->slice -= YIELD_COST;
    if (ws_self->slice < 0)
        end_slice();
    else
        ws_thread_give_way();
}

#include "world/spin.h"

#include "core/words.h"
#include "world/fault.h"

/* Virtual time passes at about the real rate for the first slices, so that a bounded spin before
 * parking stays short. After that it speeds up, so that waiting out a timer stays cheap. */
enum { HONEST_SLICES = 512, SLICES_PER_LONG_NAP = 16, SLICES_MAX = 1 << 15 };
#define NAP_PER_SLICE_NS 256
#define NAP_MOST_NS (50 * WS_MS)

/* The stretch since the last sign of progress. */
static struct {
    uint64_t run, progress, writes;
    uint64_t lap; /* Moves on with each nap. Threads note the lap in which they used up a slice. */
    uint64_t nap_ns;
    uint32_t slices, next_nap;
} quiet;

static bool all_spin(void) {
    for (uint32_t i = 0; i < ws_threads.runnable; i++)
        if (ws_scheduler.runnable[i]->spun_in != quiet.lap) return false;
    return true;
}

static void give_up(void) {
    /* A plain program shows no progress by events, so its writes have to count. */
    if (!quiet.progress && quiet.writes != ws_scheduler.writes)
        ws_world_limit("the run went past the limit of %d time slices", SLICES_MAX);
    ws_stack stack = ws_stack_here();
    ws_fault_set(WS_HANG, "spinning", "The code spins for ever: no thread makes progress.");
    ws_fault_add_line(&stack, "thread %u spins", ws_threads.current);
    ws_world_stop(WS_STOP_FAULT);
}

static void nap(void) {
    bool honest = quiet.slices < HONEST_SLICES;
    quiet.nap_ns = honest ? (uint64_t)quiet.slices * NAP_PER_SLICE_NS
                          : WS_MIN(2 * quiet.nap_ns + WS_US, NAP_MOST_NS);
    quiet.next_nap = quiet.slices + (honest ? quiet.slices : SLICES_PER_LONG_NAP);
    quiet.lap++;
    ws_scheduler_nap(quiet.nap_ns);
}

WS_NOINLINE void ws_spin_end_slice(void) {
    ws_self->slice = WS_SLICE;
    if (!ws_simulating()) return;
    if (quiet.run != ws_world_runs || quiet.progress != ws_spin_progress()) {
        quiet = (__typeof__(quiet)){ws_world_runs, ws_spin_progress(), .lap = quiet.lap + 1};
    } else {
        ws_self->spun_in = quiet.lap;
        if (++quiet.slices == SLICES_MAX / 2) quiet.writes = ws_scheduler.writes;
        if (quiet.slices >= SLICES_MAX) give_up();
        if (quiet.slices >= quiet.next_nap && all_spin()) nap();
    }
    ws_thread_give_way();
}

void ws_thread_yield(void) {
    ws_self->slice -= WS_YIELD_COST;
    if (ws_self->slice < 0)
        ws_spin_end_slice();
    else
        ws_thread_give_way();
}

/* Selectively uniform random walk, after Zhao, Wolff, Mathur and Roychoudhury (ASPLOS 2025): the
 * seed selects some objects, and samples the order of the steps on those alone, however many other
 * steps lie between them.
 *
 * The paper weighs threads by step counts from a profiling run. A run here may not learn from
 * earlier ones, so a thread instead waits at a selected step until all others stand at one too.
 * Threads that stand at the same place in the code then share one ticket, so that a lone checker
 * is as likely to go first as any of a hundred identical writers. */
#include "world/strategy.h"

enum { OBJECTS_MAX = 256, SLOTS = 2 * OBJECTS_MAX, PATIENCE_STEPS = 4096, HEAD_START_STEPS = 32 };

/* Whether each object is selected is drawn when it is first seen, so addresses do not matter. */
static struct {
    const void *object;
    uint64_t run;
    bool selected;
} slots[SLOTS];

static uint64_t run;
static uint32_t object_count, odds, waited;
static uint32_t head_start, head_start_left; /* For a thread that is starting others. */
static const ws_thread *creator;
static bool held[WS_THREADS_MAX];
static const ws_thread *demoted;

static void begin(void) {
    run++;
    object_count = waited = 0;
    demoted = NULL;
    odds = 2U << ws_roll_below(3);
    head_start = !ws_roll_below(4) ? 0 : HEAD_START_STEPS;
}

static void admit(const ws_thread *thread) {
    held[thread->number] = false;
    creator = ws_self;
    head_start_left = head_start;
}

/* A thread that spins may be waiting for one that is held. */
static void demote(const ws_thread *thread) {
    demoted = thread;
}

static bool is_selected(const void *object) {
    if (!object) return false;
    size_t at = (uintptr_t)object * 0x9e3779b97f4a7c15 >> 55;
    while (slots[at].run == run && slots[at].object != object) at = (at + 1) % SLOTS;
    if (slots[at].run == run) return slots[at].selected;
    if (object_count == OBJECTS_MAX) return false;
    object_count++;
    slots[at].object = object;
    slots[at].run = run;
    return slots[at].selected = !ws_roll_below(odds);
}

static uint32_t pick_by_place(uint32_t options) {
    enum { PLACES_MAX = 16 };
    uintptr_t places[PLACES_MAX];
    uint32_t place_count = 0;
    WS_ASSERT(options > 0);
    for (uint32_t option = 0; option < options && place_count < PLACES_MAX; option++) {
        places[place_count] = ws_scheduler_option(option)->caller;
        uint32_t at = 0;
        while (places[at] != places[place_count]) at++;
        place_count += at == place_count;
    }
    uintptr_t place = places[ws_roll_below(place_count)];
    uint32_t option = ws_roll_below(options);
    while (ws_scheduler_option(option)->caller != place) option = (option + 1) % options;
    return option;
}

static uint32_t pick(uint32_t options) {
    bool exempt = ws_self == creator && head_start_left;
    head_start_left -= exempt;
    held[ws_self->number] = !exempt && is_selected(ws_self->object);
    if (!demoted && waited++ < PATIENCE_STEPS) {
        /* Among the others the order matters less, so mostly stay with the same thread. */
        uint32_t first = !ws_roll_below(4) ? ws_roll_below(options) : 0;
        for (uint32_t i = 0; i < options; i++) {
            uint32_t option = first + i < options ? first + i : first + i - options;
            if (!held[ws_scheduler_option(option)->number]) return option;
        }
    }
    demoted = NULL;
    waited = 0;
    return pick_by_place(options);
}

const ws_thread_strategy ws_surw = {"surw", pick, begin, admit, demote};

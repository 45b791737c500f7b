#include "feedback.h"

#include "campaign/fuzz_board.h"
#include "oracles/verdict.h"
#include "os/hooks.h"
#include "scenario/scene.h"
#include "world/clock.h"
#include "world/module.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { TASKS_TIMED = 4096, MODULES_MAX = 64, TIMES_TOLD_APART = 4 };

/* Each is the first part of a feature, after the kinds of event. */
enum {
    QUEUE_DEPTH = WS_EVENT_KINDS,
    LONGEST_WAIT,
    WAIT_AGAINST_BOUND,
    LONGEST_SPIN,
    TIMER_LATENESS,
    PEAK_LIVE,
    DROPS_DUE,
    PREEMPTIONS,
    FINDING
};

/* ---- Code ---- */

static uint8_t unheeded[WS_CODE_COUNTERS];
static struct {
    uint8_t *counters;
    uintptr_t base;
    uint32_t first_moment;
    struct {
        uint8_t *start;
        const uint8_t *end;
    } inlined[MODULES_MAX];
    size_t modules;
} code = {.counters = unheeded};

/* A block's counter is the most times that it ran from one poll to the next, up to a few. A total
 * would reward length alone, and hide a loop that went round once more. Under a destructor, it is
 * another block. Calls are at least four bytes apart, so a small target has no collisions. */
WS_INLINE void ws_feedback_note_block(const void *address) {
    static uint32_t recent[WS_CODE_COUNTERS]; /* A moment, plus a count. */
    size_t block = ((uintptr_t)address - code.base) / 4 % WS_CODE_COUNTERS;
    if (WS_UNLIKELY(ws_scene.dropping)) {
        code.counters[block ^ WS_CODE_COUNTERS / 2] = 1;
        return;
    }
    uint32_t most = code.counters[block];
    if (most >= TIMES_TOLD_APART) return;
    uint32_t moment = (code.first_moment + (uint32_t)ws_scene.polls) * TIMES_TOLD_APART;
    uint32_t count = recent[block] - moment;
    count = count < TIMES_TOLD_APART && most ? count + 1 : 1;
    recent[block] = moment + count % TIMES_TOLD_APART;
    code.counters[block] = (uint8_t)WS_MAX(most, count);
}

WS_HOOK_WITH(used, "__sanitizer_cov_trace_pc", void, covered, (void)) {
    ws_feedback_note_block(__builtin_return_address(0));
}

void ws_feedback_add_counters(uint8_t *start, const uint8_t *end) {
    if (code.modules == MODULES_MAX) return;
    code.inlined[code.modules].start = start;
    code.inlined[code.modules++].end = end;
}

static void move_inlined_counters(void) {
    size_t at = 0;
    for (size_t module = 0; module < code.modules; module++) {
        for (uint8_t *own = code.inlined[module].start; own != code.inlined[module].end; own++) {
            uint8_t *counter = &code.counters[at++ % WS_CODE_COUNTERS];
            *counter = WS_MAX(*counter, *own);
            *own = 0;
        }
    }
}

/* ---- States ---- */

static struct {
    uint8_t *counters; /* NULL if they are not wanted. */
    uint32_t hook;     /* The call into the executor, from 1. */
    uint32_t spin, longest_spin, longest_wait, most_drops_due, preemptions;
} states;

static uint32_t owed_at[TASKS_TIMED]; /* In polls. */

/* A state counts once, however often it is met: each count would keep another input. */
static WS_INLINE void note(uint32_t what, uint32_t detail) {
    uint32_t feature = what | detail << 8;
    states.counters[XXH3_64bits(&feature, sizeof feature) % WS_STATE_COUNTERS] = 1;
}

static WS_INLINE uint32_t magnitude(uint64_t amount) {
    return amount ? 64 - (uint32_t)__builtin_clzll(amount) : 0;
}

static uint32_t actor_of(const ws_event *event) {
    enum { OTHER_TASK, ITSELF, DESTRUCTOR, NO_TASK };
    if (!ws_by_task(event->by)) return NO_TASK;
    if (ws_scene.dropping) return DESTRUCTOR;
    return event->by == event->task ? ITSELF : OTHER_TASK;
}

/* Which state the task was in, who acted on it, and what the executor was doing. */
static WS_NOINLINE void note_in_context(const ws_event *event) {
    uint32_t moment = ws_scene.phase == WS_PHASE_OPEN ? states.hook != 0 : 2;
    note(event->kind, event->detail | actor_of(event) << 8 | moment << 10 |
                          (uint32_t)(ws_threads.current != 0) << 12);
    note(QUEUE_DEPTH, event->kind | (magnitude(ws_scene.active) + 2) / 3 << 8);
}

static WS_INLINE void on_poll(const ws_event *event) {
    if (WS_UNLIKELY(!(event->detail & WS_TASK_OWED))) {
        states.spin++;
        states.longest_spin = WS_MAX(states.longest_spin, states.spin);
        return;
    }
    uint32_t wait = (uint32_t)ws_scene.polls - owed_at[event->task % TASKS_TIMED];
    states.longest_wait = WS_MAX(states.longest_wait, wait);
    states.spin = 0;
}

static void on_event(void *context, const ws_event *event) {
    (void)context;
    switch (event->kind) {
    case WS_EVENT_POLL: on_poll(event); return;
    case WS_EVENT_WAKE:
        if (event->detail & WS_WAKE_OWES)
            owed_at[event->task % TASKS_TIMED] = (uint32_t)ws_scene.polls;
        /* A plain yield is the commonest event, and tells nothing. */
        if (event->detail != (WS_WAKE_OWES | WS_WAKE_IN_POLL) || event->by != event->task) break;
        return;
    case WS_EVENT_SPAWN: owed_at[event->task % TASKS_TIMED] = (uint32_t)ws_scene.polls; break;
    case WS_EVENT_DROP:
        states.most_drops_due = WS_MAX(states.most_drops_due, ws_scene.drops_due);
        break;
    case WS_EVENT_CANCEL:
    case WS_EVENT_TIMER_SET:
    case WS_EVENT_TEARDOWN: break;
    case WS_EVENT_TIMER_FIRE:
        if (event->detail && ws_now_ns > event->value)
            note(TIMER_LATENESS, magnitude((ws_now_ns - event->value) / WS_POLL_NS) / 2);
        return;
    case WS_EVENT_CALL:
        states.hook = event->detail == WS_HOOK_CREATE ? 0 : event->detail + 1U;
        note(WS_EVENT_CALL, event->detail);
        return;
    case WS_EVENT_RETURN: states.hook = 0; return;
    case WS_EVENT_THREAD_SWITCH: states.preemptions += event->detail; return;
    default: return;
    }
    note_in_context(event);
}

/* How near the oracles came to firing, and which did. */
static void note_margins(void) {
    note(LONGEST_WAIT, magnitude(states.longest_wait));
    note(WAIT_AGAINST_BOUND, magnitude(256 * (uint64_t)states.longest_wait / ws_scene_bound()));
    note(LONGEST_SPIN, magnitude(states.longest_spin));
    note(PEAK_LIVE, magnitude(ws_scene.peak_live));
    note(DROPS_DUE, magnitude(states.most_drops_due));
    note(PREEMPTIONS, magnitude(states.preemptions));
    for (uint32_t kinds = ws_verdict.kinds; kinds; kinds &= kinds - 1)
        note(FINDING, (uint32_t)__builtin_ctz(kinds));
}

void ws_feedback_begin(uint8_t counters[WS_COUNTERS], uint32_t kinds) {
    if (code.modules) move_inlined_counters(); /* What was counted between runs goes unheeded. */
    code.first_moment += (uint32_t)ws_scene.polls + 1; /* Past the last run, watched or not. */
    code.base = ws_modules.items[0].base;
    if (kinds & WS_FEEDBACK_CODE) code.counters = counters + WS_STATE_COUNTERS;
    states = (__typeof__(states)){.counters = kinds & WS_FEEDBACK_STATES ? counters : NULL};
    if (states.counters) ws_events_listen(on_event, NULL);
}

void ws_feedback_end(void) {
    ws_events_listen(NULL, NULL);
    if (states.counters) note_margins();
    move_inlined_counters();
    code.counters = unheeded;
}

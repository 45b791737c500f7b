/* The one door for every decision in a run. Option 0 is always the dull one, so a schedule lists
 * only the others, and removing an entry simplifies the run. */
#pragma once

#include "core/random.h"

/* Each kind is counted on its own, so that a change in one leaves the others in place. Traces
 * store the names in choice.c, and fuzzer inputs the numbers: add kinds at the end. */
typedef enum {
    WS_CHOICE_ACTOR,      /* Which outside actor steps, or whether the clock moves instead. */
    WS_CHOICE_LANDING,    /* Where the next outside step lands: when idle, at once, or in a poll. */
    WS_CHOICE_TIMER,      /* Which of several timers that are due together goes first. */
    WS_CHOICE_OVERSLEEP,  /* How near to a deadline the clock stops. */
    WS_CHOICE_FUEL,       /* How long endless statements last. */
    WS_CHOICE_WAKE_STYLE, /* Whether waiters are woken by value or by reference. */
    WS_CHOICE_TEARDOWN,   /* What happens to the wakers that are left at the end. */
    WS_CHOICE_REMOTE,     /* Whether an outside actor gets a thread of its own. */
    WS_CHOICE_THREAD,     /* Which thread runs next. */
    WS_CHOICE_WAITER,     /* Which of several waiting threads is woken. */
    WS_CHOICE_SPURIOUS,   /* A spurious wakeup, or a weak compare-and-swap that fails. */
    WS_CHOICE_ENTROPY,    /* The stream behind the random numbers that simulated code asks for. */
    WS_CHOICE_GRAIN,      /* Whether plain accesses are scheduling steps too. */
    WS_CHOICE_LAG,        /* Whether a thread's timeout expires while others could still act. */
    WS_CHOICE_ROOT,       /* Whether `run` has another turn before the root goes to block_on. */
    WS_CHOICE_KINDS
} ws_choice_kind;

#define WS_CHOICES_ALL ((1U << WS_CHOICE_KINDS) - 1)

extern const char *const ws_choice_names[WS_CHOICE_KINDS];

typedef struct {
    uint32_t kind;
    uint32_t index; /* Counts the choices of this kind from 0. */
    uint32_t value; /* Taken modulo the number of options. */
} ws_decision;

/* Sorted by kind, then index. */
typedef WS_LIST(ws_decision) ws_schedule;

void ws_schedule_sort(ws_schedule *schedule);
void ws_schedule_copy(ws_schedule *to, const ws_schedule *from);

/* Where a run's decisions come from. All zero is the dull schedule. */
typedef struct {
    uint32_t seeded_kinds; /* A bit for each kind that its strategy draws from the seed. */
    uint64_t seed;
    const ws_schedule *schedule; /* Decides the other kinds. May be NULL. */
} ws_choice_source;

/* Sees every choice that has more than one option. */
typedef void ws_choice_listener(void *context, ws_decision decision, uint32_t options);

/* Proposes an option under a seed. It is never called in a replay. */
typedef uint32_t ws_strategy(ws_random *random, uint32_t options);

typedef struct {
    uint32_t seeded_kinds;
    ws_random random;
    uint32_t made[WS_CHOICE_KINDS];
    const ws_decision *next[WS_CHOICE_KINDS], *end;
    ws_choice_listener *listener;
    void *listener_context;
} ws_choice_state;

extern ws_choice_state ws_choices;

void ws_choices_begin(const ws_choice_source *source);
void ws_choices_listen(ws_choice_listener *listener, void *context); /* NULL stops it. */

static inline bool ws_choice_is_seeded(ws_choice_kind kind) {
    return (ws_choices.seeded_kinds >> kind) & 1;
}

static WS_INLINE uint32_t ws_choose(ws_choice_kind kind, uint32_t options, ws_strategy *strategy) {
    if (options < 2) return 0;
    ws_decision decision = {kind, ws_choices.made[kind]++, 0};
    if (ws_choice_is_seeded(kind)) {
        decision.value = strategy(&ws_choices.random, options);
    } else {
        const ws_decision *next = ws_choices.next[kind];
        if (next != ws_choices.end && next->kind == kind && next->index == decision.index) {
            decision.value = next->value % options;
            ws_choices.next[kind]++;
        }
    }
    if (WS_UNLIKELY(ws_choices.listener))
        ws_choices.listener(ws_choices.listener_context, decision, options);
    return decision.value;
}

/* The plainest strategy is ws_random_below. This one is dull half of the time. */
uint32_t ws_often_dull(ws_random *random, uint32_t options);

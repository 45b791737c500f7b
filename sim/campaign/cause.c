#include "campaign/cause.h"

#include "core/hash.h"
#include "scenario/scene.h"
#include "world/world.h"

#include <string.h>

enum { CROWD = 8, LONG_RUN = 16, PAYMENTS_KEPT = 1 << 20 };

#define TRAIT(name) (1U << WS_TRAIT_##name)
#define SITUATION(name) (1U << WS_SITUATION_##name)

const char *const ws_trait_names[WS_TRAITS] = {
    [WS_TRAIT_WAKE_BY_VALUE] = "wake-by-value",
    [WS_TRAIT_REDUNDANT_WAKE] = "redundant-wake",
    [WS_TRAIT_STALE_WAKE] = "stale-wake",
    [WS_TRAIT_LATE_WAKE] = "late-wake",
    [WS_TRAIT_CANCEL] = "cancel",
    [WS_TRAIT_CANCEL_WHILE_WOKEN] = "cancel-while-woken",
    [WS_TRAIT_CANCEL_IN_POLL] = "cancel-in-own-poll",
    [WS_TRAIT_LATE_CANCEL] = "late-cancel",
    [WS_TRAIT_DETACH] = "detach",
    [WS_TRAIT_DESTRUCTOR] = "destructor",
    [WS_TRAIT_OWN_TIMER] = "timer",
    [WS_TRAIT_BLOCK_ON] = "block-on",
    [WS_TRAIT_SHUTDOWN] = "shutdown",
    [WS_TRAIT_BUSY_TEARDOWN] = "teardown-with-polls-owed",
    [WS_TRAIT_CROWD] = "many-tasks",
    [WS_TRAIT_LONG_RUN] = "many-polls",
    [WS_TRAIT_SLOW_POLL] = "slow-poll",
    [WS_TRAIT_LATE_SPAWN] = "late-spawn",
};

static struct {
    ws_diagnosis *diagnosis;
    ws_event_listener *listener;
    void *context;
    uint32_t kinds; /* Whose causes are taken. */
    uint32_t traits;
    bool in_call;
    uint32_t debts_made;
} watch;

typedef struct {
    uint32_t order;
    ws_situation situation;
    bool paid;
} debt;

static WS_LIST(debt) debts; /* Each task's latest. */
static WS_LIST(debt) paid;

static uint32_t traits_of_wake(uint8_t detail) {
    return (detail & WS_WAKE_CONSUMES ? TRAIT(WAKE_BY_VALUE) : 0) |
           (detail & (WS_WAKE_OWES | WS_WAKE_LATE) ? 0 : TRAIT(REDUNDANT_WAKE)) |
           (detail & WS_WAKE_LATE ? TRAIT(LATE_WAKE) : 0) |
           ((detail & (WS_WAKE_STALE | WS_WAKE_LATE)) == WS_WAKE_STALE ? TRAIT(STALE_WAKE) : 0);
}

static uint32_t traits_of_cancel(uint8_t state, bool woken) {
    uint8_t over = WS_TASK_READY | WS_TASK_CANCELLED | WS_TASK_DROPPED;
    return TRAIT(CANCEL) | (woken && !(state & over) ? TRAIT(CANCEL_WHILE_WOKEN) : 0) |
           (state & WS_TASK_POLLING ? TRAIT(CANCEL_IN_POLL) : 0) |
           (state & over ? TRAIT(LATE_CANCEL) : 0);
}

static uint32_t traits_of(const ws_event *event) {
    switch (event->kind) {
    case WS_EVENT_WAKE:
        return traits_of_wake(event->detail) | (ws_scene.dropping ? TRAIT(DESTRUCTOR) : 0);
    case WS_EVENT_CANCEL: return traits_of_cancel(event->detail, !debts.items[event->task].paid);
    case WS_EVENT_RELEASE: {
        /* A burst gives up its handles as it goes, which is no more unusual than the burst. */
        const ws_scenario *scenario = ws_stage.scenario;
        return event->statement < scenario->statements.count &&
                       scenario->statements.items[event->statement].op == WS_OP_DETACH
                   ? TRAIT(DETACH)
                   : 0;
    }
    case WS_EVENT_GUARD: return event->detail ? TRAIT(DESTRUCTOR) : 0;
    case WS_EVENT_TIMER_SET: return event->detail ? TRAIT(OWN_TIMER) : 0;
    case WS_EVENT_SPAWN:
        return (event->detail == WS_SPAWN_ROOT ? TRAIT(BLOCK_ON) : 0) |
               (event->detail & WS_SPAWN_LATE ? TRAIT(LATE_SPAWN) : 0) |
               (ws_scene.tasks - ws_scene.dropped >= CROWD ? TRAIT(CROWD) : 0);
    case WS_EVENT_CALL: return event->detail == WS_HOOK_SHUTDOWN ? TRAIT(SHUTDOWN) : 0;
    case WS_EVENT_TEARDOWN: return event->detail ? TRAIT(BUSY_TEARDOWN) : 0;
    case WS_EVENT_POLL: return ws_scene.polls >= LONG_RUN ? TRAIT(LONG_RUN) : 0;
    case WS_EVENT_WORK: return TRAIT(SLOW_POLL);
    default: return 0;
    }
}

/* A stale wake owes nothing, but the poll that it brings can still overtake. */
static bool may_lead_to_poll(const ws_event *wake) {
    return (wake->detail & WS_WAKE_OWES) || !(ws_scene_task(wake->task)->state & WS_TASK_OWED);
}

static void follow_debts(const ws_event *event) {
    bool nested = watch.in_call || ws_by_task(event->by);
    if (event->kind == WS_EVENT_CALL || event->kind == WS_EVENT_RETURN) {
        watch.in_call = event->kind == WS_EVENT_CALL && event->detail != WS_HOOK_CREATE;
    } else if (event->kind == WS_EVENT_SPAWN) {
        WS_PUSH(&debts,
                (debt){watch.debts_made++,
                       nested ? WS_SITUATION_SPAWNED_IN_A_CALL : WS_SITUATION_SPAWNED_BETWEEN_CALLS,
                       false});
    } else if (event->kind == WS_EVENT_WAKE && may_lead_to_poll(event)) {
        ws_situation situation =
            nested ? WS_SITUATION_WOKEN_IN_A_CALL : WS_SITUATION_WOKEN_BETWEEN_CALLS;
        /* With threads, another's wake falls in the task's poll only by chance. */
        if ((event->detail & WS_WAKE_IN_POLL) &&
            (event->by == event->task || ws_threads.started == 1))
            situation = WS_SITUATION_WOKEN_IN_OWN_POLL;
        debts.items[event->task] = (debt){watch.debts_made++, situation, false};
    } else if (event->kind == WS_EVENT_POLL) {
        debts.items[event->task].paid = true;
        if (paid.count < PAYMENTS_KEPT) WS_PUSH(&paid, debts.items[event->task]);
    }
}

/* Starvation is told apart by what went ahead, not by what waited. */
static ws_situation commonest_overtaker(uint32_t starved) {
    size_t overtakers[WS_SITUATIONS] = {0};
    for (size_t i = 0; i < paid.count; i++)
        overtakers[paid.items[i].situation] += paid.items[i].order > debts.items[starved].order;
    ws_situation best = WS_SITUATION_ANY;
    for (ws_situation other = best; other < WS_SITUATIONS; other++)
        if (overtakers[other] > overtakers[best]) best = other;
    return best;
}

static ws_situation survivor_situation(uint8_t state) {
    if (state & WS_TASK_READY) return WS_SITUATION_ENDED;
    return state & WS_TASK_CANCELLED ? WS_SITUATION_CANCELLED : WS_SITUATION_UNFINISHED;
}

static ws_cause cause_now(ws_kind kind) {
    const ws_finding *finding = &ws_verdict.findings[kind];
    ws_cause cause = {.kind = kind, .traits = watch.traits};
    if (ws_finding_blames_task(kind, finding) || (WS_KIND_BIT(kind) & WS_KINDS_OF_ONE_CAUSE))
        return (ws_cause){.kind = kind};
    if (kind == WS_LOST_WAKEUP) {
        cause.situation = debts.items[finding->task].situation;
        /* A race does not care what the thread that loses it was called for. */
        if (ws_threads.started > 1 && cause.situation != WS_SITUATION_WOKEN_IN_OWN_POLL)
            cause.situation = WS_SITUATION_ACROSS_THREADS;
    }
    if (kind == WS_MISSING_DROP)
        cause.situation = survivor_situation(ws_scene_task(finding->task)->state);
    if (kind == WS_STARVATION) {
        cause.traits &= ~TRAIT(LONG_RUN);
        cause.situation = commonest_overtaker(finding->task);
    }
    /* Where a hang is interrupted is chance, and so is which of an executor's calls comes to wait
     * for a lock that was kept. */
    bool has_site = kind != WS_HANG && (kind != WS_DEADLOCK || !ws_scene.tasks);
    if ((WS_KIND_BIT(kind) & WS_KINDS_OF_FAULT) && has_site) {
        cause.site = ws_hash_text(ws_world_fault()->site, 0);
        /* A leak's site is only where the memory came from. */
        if (kind != WS_LEAK && *ws_world_fault()->site) cause.traits = 0;
    }
    return cause;
}

static void take_new_causes(void) {
    for (uint32_t fresh = ws_verdict.kinds & ~watch.kinds; fresh; fresh &= fresh - 1) {
        ws_kind kind = (ws_kind)__builtin_ctz(fresh);
        watch.diagnosis->causes[kind] = cause_now(kind);
    }
    watch.kinds = ws_verdict.kinds;
}

static void on_event(void *context, const ws_event *event) {
    (void)context;
    if (ws_verdict.kinds != watch.kinds) take_new_causes();
    watch.traits |= traits_of(event);
    follow_debts(event);
    if (watch.listener) watch.listener(watch.context, event);
}

void ws_diagnose(const ws_scenario *scenario, const ws_choice_source *choices,
                 ws_event_listener *listener, void *context, ws_diagnosis *diagnosis) {
    watch = (__typeof__(watch)){.diagnosis = diagnosis, .listener = listener, .context = context};
    debts.count = paid.count = 0;
    ws_verdict.kinds = 0;
    ws_events_listen(on_event, NULL);
    diagnosis->outcome = ws_run(scenario, choices);
    ws_events_listen(NULL, NULL);
    take_new_causes();
}

void ws_diagnose_as(ws_diagnosis *diagnosis, ws_kind kind, const char *site) {
    diagnosis->outcome.kinds = WS_KIND_BIT(kind);
    diagnosis->causes[kind] = (ws_cause){.kind = kind, .site = site ? ws_hash_text(site, 0) : 0};
}

void ws_check_repeatable(const ws_scenario *scenario, const ws_choice_source *choices,
                         unsigned repeats, ws_diagnosis *diagnosis) {
    for (; repeats > 0; repeats--) {
        if (ws_outcomes_agree(ws_run(scenario, choices), diagnosis->outcome)) continue;
        ws_diagnose_as(diagnosis, WS_NONDETERMINISM, NULL);
        return;
    }
}

void ws_look_closer(const ws_scenario *scenario, const ws_choice_source *choices, uint32_t kinds,
                    ws_diagnosis *diagnosis) {
    uint64_t chances[WS_KINDS];
    memcpy(chances, ws_chances, sizeof chances);
    ws_outcome first = diagnosis->outcome;
    if (first.kinds)
        ws_diagnose(scenario, choices, NULL, NULL, diagnosis);
    else
        ws_check_repeatable(scenario, choices, 1, diagnosis);
    memcpy(ws_chances, chances, sizeof chances);
    ws_chances[WS_NONDETERMINISM]++;
    if (ws_outcomes_agree(first, diagnosis->outcome)) return;
    if ((kinds & WS_KIND_BIT(WS_NONDETERMINISM)) || !first.kinds) {
        ws_diagnose_as(diagnosis, WS_NONDETERMINISM, NULL);
        return;
    }
    /* A finding that counts must not be lost with one that does not. */
    for (uint32_t lost = first.kinds & ~diagnosis->outcome.kinds; lost; lost &= lost - 1)
        diagnosis->causes[__builtin_ctz(lost)] = (ws_cause){.kind = (uint32_t)__builtin_ctz(lost)};
    diagnosis->outcome = first;
}

void ws_cause_generalise(ws_cause *cause) {
    /* What goes wrong at a certain size can be met in as many ways as a queue is used. */
    if (cause->traits & TRAIT(CROWD)) cause->traits = TRAIT(CROWD);
    if (cause->traits & TRAIT(LATE_SPAWN)) cause->traits &= ~(TRAIT(SHUTDOWN) | TRAIT(DESTRUCTOR));
}

bool ws_causes_share_a_site(const ws_cause *a, const ws_cause *b) {
    return a->kind == b->kind && a->site == b->site;
}

bool ws_cause_explains(const ws_cause *bug, const ws_cause *failure) {
    if (!ws_causes_share_a_site(bug, failure) || (bug->traits & ~failure->traits)) return false;
    /* A bug that needs nothing unusual would otherwise hide every other of its kind. */
    return bug->traits || bug->situation == failure->situation ||
           failure->situation == WS_SITUATION_ANY;
}

bool ws_causes_match(const ws_cause *a, const ws_cause *b) {
    static const uint32_t neighbours[WS_SITUATIONS] = {
        [WS_SITUATION_WOKEN_IN_A_CALL] = SITUATION(WOKEN_IN_OWN_POLL) |
                                         SITUATION(WOKEN_BETWEEN_CALLS) |
                                         SITUATION(SPAWNED_IN_A_CALL),
        [WS_SITUATION_SPAWNED_IN_A_CALL] = SITUATION(SPAWNED_BETWEEN_CALLS),
        [WS_SITUATION_ACROSS_THREADS] = SITUATION(ACROSS_THREADS) - 1};
    if (ws_cause_explains(a, b) || ws_cause_explains(b, a)) return true;
    return ws_causes_share_a_site(a, b) && !a->traits && !b->traits &&
           (((neighbours[a->situation] >> b->situation) & 1) ||
            ((neighbours[b->situation] >> a->situation) & 1));
}

bool ws_cause_is_simpler(const ws_cause *a, const ws_cause *b) {
    int extra = __builtin_popcount(a->traits) - __builtin_popcount(b->traits);
    if (extra) return extra < 0;
    return a->traits != b->traits ? a->traits < b->traits : a->situation < b->situation;
}

uint64_t ws_cause_fingerprint(const ws_cause *cause) {
    uint64_t hash = ws_hash_text(ws_kind_names[cause->kind], cause->site);
    return ws_hash_number((uint64_t)cause->traits << 8 | (cause->traits ? 0 : cause->situation),
                          hash);
}

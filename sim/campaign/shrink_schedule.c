/* The passes that take decisions out of a schedule, preemptions among them. */
#include "campaign/shrinker.h"

/* A longer schedule is only cut coarsely. It gets short as its scenario does. */
enum { TRIES_MAX = 128 };
enum { SHORT_SCHEDULE = 16, NEAR = 3 };

static bool offer_without(ws_shrinker *s, size_t first, size_t end) {
    const ws_schedule *best = &s->best.schedule;
    s->candidate.schedule.count = 0;
    for (size_t i = 0; i < best->count; i++)
        if (i < first || i >= end) WS_PUSH(&s->candidate.schedule, best->items[i]);
    return ws_offer_schedule(s);
}

static void remove_decisions(ws_shrinker *s) {
    const ws_schedule *best = &s->best.schedule;
    for (size_t span = best->count; span > best->count / TRIES_MAX; span = span == 3 ? 2 : span / 2)
        /* From the end, where a change disturbs the fewest decisions after it. */
        for (size_t end = best->count; end > 0 && !ws_shrinker_is_spent(s);) {
            size_t first = end - WS_MIN(span, end);
            bool gained = offer_without(s, first, end);
            end = WS_MIN(gained || span > 2 ? first : end - 1, best->count);
        }
}

static bool offer_value(ws_shrinker *s, size_t at, uint32_t value) {
    ws_schedule_copy(&s->candidate.schedule, &s->best.schedule);
    s->candidate.schedule.items[at].value = value;
    return ws_offer_schedule(s);
}

static void lower_values(ws_shrinker *s) {
    const ws_schedule *best = &s->best.schedule;
    for (size_t i = 0; i < best->count && !ws_shrinker_is_spent(s); i++) {
        uint32_t value = best->items[i].value;
        if (value < 2 || offer_value(s, i, 1)) continue;
        if (value < 4 || !offer_value(s, i, value / 2)) offer_value(s, i, value - 1);
    }
}

/* Removing a decision can bring the later ones of its kind nearer, or put them further off. */
static void remove_and_shift(ws_shrinker *s) {
    static const int32_t shifts[] = {-1, 1, -2, 2, -3, 3, -4, 4};
    const ws_schedule *best = &s->best.schedule;
    ws_schedule *candidate = &s->candidate.schedule;
    for (size_t gone = 0; gone + 1 < best->count && !ws_shrinker_is_spent(s); gone++) {
        const ws_decision removed = best->items[gone];
        if (best->items[gone + 1].kind != removed.kind) continue;
        for (size_t shift = 0; shift < WS_COUNT(shifts); shift++) {
            candidate->count = 0;
            for (size_t i = 0; i < best->count; i++) {
                ws_decision decision = best->items[i];
                bool later = i > gone && decision.kind == removed.kind;
                if (later) decision.index += (uint32_t)shifts[shift];
                if (i != gone && (!later || (int32_t)(decision.index - removed.index) >= 0))
                    WS_PUSH(candidate, decision);
            }
            if (ws_offer_schedule(s)) break;
        }
    }
}

/* A thread that is preempted as soon as it has been picked need not have been picked. The steps
 * that it took come back with its next turn, so only the decisions before `until` come nearer. */
static bool offer_sooner(ws_shrinker *s, size_t moved, size_t until, uint32_t steps,
                         uint32_t value) {
    const ws_schedule *best = &s->best.schedule;
    uint32_t index = best->items[moved].index - steps;
    s->candidate.schedule.count = 0;
    for (size_t i = 0; i < best->count; i++) {
        ws_decision decision = best->items[i];
        bool of_thread = decision.kind == WS_CHOICE_THREAD;
        if (of_thread && i < moved && decision.index >= index) continue;
        if (of_thread && i >= moved && i < until) decision.index -= steps;
        if (i == moved) decision.value = value;
        if (decision.value) WS_PUSH(&s->candidate.schedule, decision);
    }
    return ws_offer_schedule(s);
}

static bool switch_sooner(ws_shrinker *s, size_t moved) {
    const ws_decision decision = s->best.schedule.items[moved];
    if (decision.kind != WS_CHOICE_THREAD) return false;
    for (uint32_t steps = 1; steps <= WS_MIN(decision.index, NEAR); steps++)
        for (uint32_t value = 0; value <= NEAR; value++)
            for (size_t until = moved + 1; until <= s->best.schedule.count; until++)
                if (offer_sooner(s, moved, until, steps, value)) return true;
    return false;
}

void ws_shrink_schedule(ws_shrinker *s) {
    remove_decisions(s);
    if (s->reseeds) ws_offer_reseeds(s);
    if (s->best.schedule.count > TRIES_MAX) return;
    if (s->reseeds) remove_and_shift(s);
    lower_values(s);
}

void ws_shrink_early_switches(ws_shrinker *s) {
    const ws_schedule *best = &s->best.schedule;
    for (size_t i = 0; s->preemptions && best->count <= SHORT_SCHEDULE && i < best->count;)
        i += !switch_sooner(s, i);
}

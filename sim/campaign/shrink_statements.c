/* The passes that make a scenario smaller or plainer. */
#include "campaign/shrinker.h"

#include "scenario/edit.h"
#include "scenario/scene.h"

/* Passes that try pairs of things wait until the scenario is this small. */
enum { SMALL = 60 };

static uint32_t length(const ws_shrinker *s) {
    return (uint32_t)s->best.scenario.statements.count;
}

static const ws_statement *best_at(const ws_shrinker *s, uint32_t index) {
    return &s->best.scenario.statements.items[index];
}

static bool goes_on(const ws_shrinker *s, uint32_t index) {
    return index < length(s) && !ws_shrinker_is_spent(s);
}

static ws_statement *begin_edit(ws_shrinker *s) {
    ws_scenario_copy(&s->candidate.scenario, &s->best.scenario);
    return s->candidate.scenario.statements.items;
}

static bool offer_edit(ws_shrinker *s) {
    uint32_t culprit = 0;
    return ws_scenario_link(&s->candidate.scenario, &culprit) == WS_OK && ws_offer_scenario(s);
}

static bool offer_cut(ws_shrinker *s, uint32_t first, uint32_t end) {
    ws_scenario_cut(&s->candidate.scenario, &s->best.scenario, first, end);
    return s->candidate.scenario.statements.count < length(s) && ws_offer_scenario(s);
}

static void remove_statements(ws_shrinker *s) {
    uint32_t widest = WS_MAX((length(s) + 1) / 2, WS_MIN(length(s), 3));
    for (uint32_t span = widest; span > 0; span = span == 3 ? 2 : span / 2)
        for (uint32_t first = 0; goes_on(s, first);)
            if (!offer_cut(s, first, first + span)) first += span > 3 ? span : 1;
}

static bool offer_amount(ws_shrinker *s, uint32_t index, uint64_t amount) {
    begin_edit(s)[index].amount = amount;
    return offer_edit(s);
}

static void lower_count(ws_shrinker *s, uint32_t index) {
    uint64_t failing = best_at(s, index)->amount;
    uint64_t passing = 0;
    /* Upwards first: the least that fails is usually small, and the large ones are slow. */
    for (uint64_t count = 1; count < WS_MIN(failing, WS_AMOUNT_MAX) && goes_on(s, index);
         count *= 2) {
        if (offer_amount(s, index, count))
            failing = count;
        else
            passing = count;
    }
    while (failing != WS_FOREVER && passing + 1 < failing && goes_on(s, index)) {
        uint64_t middle = failing - passing > 2 && passing > 2 && !(passing & (passing - 1))
                              ? passing + 1
                              : passing + (failing - passing) / 2;
        *(offer_amount(s, index, middle) ? &failing : &passing) = middle;
    }
}

/* To the roundest duration that will do. */
static void lower_duration(ws_shrinker *s, uint32_t index) {
    static const uint64_t round_us[] = {0, 1000, 100, 2000, 5000, 10000, 20000, 100000, 1000000};
    for (size_t i = 0; i < WS_COUNT(round_us); i++) {
        uint64_t duration_ns = round_us[i] * 1000;
        if (duration_ns == best_at(s, index)->amount) return;
        if (duration_ns < best_at(s, index)->amount && offer_amount(s, index, duration_ns)) return;
    }
}

static void lower_amounts(ws_shrinker *s) {
    for (uint32_t index = 0; goes_on(s, index); index++) {
        uint8_t amount_kind = ws_op_forms[best_at(s, index)->op].amount_kind;
        if (amount_kind == WS_AMOUNT_COUNT) lower_count(s, index);
        if (amount_kind == WS_AMOUNT_DURATION) lower_duration(s, index);
    }
}

/* No chain of these leads back to where it began. */
static const struct {
    uint8_t from, to;
} plainer_ops[] = {
    {WS_OP_ROOT, WS_OP_TASK},
    {WS_OP_WAKE_ONCE, WS_OP_WAKE},
    {WS_OP_WAKE_ONCE, WS_OP_DROP_WAKER},
    {WS_OP_TIMEOUT, WS_OP_CANCEL},
    {WS_OP_TIMEOUT, WS_OP_JOIN},
    {WS_OP_TIMEOUT, WS_OP_SLEEP},
    {WS_OP_TIMEOUT, WS_OP_YIELD},
    {WS_OP_SLEEP, WS_OP_BLOCKING},
    {WS_OP_SLEEP, WS_OP_YIELD},
    {WS_OP_SLEEP, WS_OP_NEVER},
    {WS_OP_BLOCKING, WS_OP_YIELD},
    {WS_OP_BLOCKING, WS_OP_NEVER},
    {WS_OP_SELECT, WS_OP_WAIT},
    {WS_OP_RESPAWN, WS_OP_YIELD_UNTIL},
    {WS_OP_PINGPONG, WS_OP_YIELD_UNTIL},
    {WS_OP_RESPAWN, WS_OP_WAIT},
    {WS_OP_PINGPONG, WS_OP_WAIT},
    {WS_OP_YIELD_UNTIL, WS_OP_YIELD},
    {WS_OP_WAIT, WS_OP_NEVER},
    {WS_OP_WAIT, WS_OP_YIELD},
    {WS_OP_JOIN, WS_OP_NEVER},
    {WS_OP_JOIN, WS_OP_YIELD},
    {WS_OP_PENDING, WS_OP_NEVER},
    {WS_OP_PENDING, WS_OP_YIELD},
    {WS_OP_SHUTDOWN, WS_OP_DESTROY},
    {WS_OP_ON_DROP, WS_OP_REPEAT},
};

static void use_plainer_ops(ws_shrinker *s) {
    for (uint32_t index = 0; goes_on(s, index); index++) {
        for (size_t i = 0; i < WS_COUNT(plainer_ops); i++) {
            if (best_at(s, index)->op != plainer_ops[i].from) continue;
            /* That only spares the executor's own timers. */
            if (plainer_ops[i].to == WS_OP_BLOCKING && !ws_stage.executor.wake_after) continue;
            ws_statement *statement = &begin_edit(s)[index];
            uint8_t amount_kind = ws_op_forms[plainer_ops[i].to].amount_kind;
            if (amount_kind != ws_op_forms[statement->op].amount_kind)
                statement->amount = amount_kind == WS_AMOUNT_COUNT;
            statement->op = plainer_ops[i].to;
            offer_edit(s);
        }
    }
}

/* Points a statement at another task, so that the one that it named can go. */
static void retarget_and_remove(ws_shrinker *s, uint32_t actor, uint32_t heir) {
    static ws_scenario retargeted;
    ws_scenario_copy(&retargeted, &s->best.scenario);
    bool named = false;
    for (uint32_t i = 0; i < length(s); i++) {
        ws_statement *statement = &retargeted.statements.items[i];
        if (ws_op_forms[statement->op].name_space != WS_NAME_ACTOR ||
            ws_op_starts_actor(statement->op) || statement->name != actor)
            continue;
        statement->name = heir;
        named = true;
    }
    uint32_t culprit = 0;
    if (!named || ws_scenario_link(&retargeted, &culprit) != WS_OK) return;
    uint32_t header = retargeted.actors.items[actor].header;
    ws_scenario_cut(&s->candidate.scenario, &retargeted, header, header + 1);
    ws_offer_scenario(s);
}

/* Moves an actor's statements to the start or the end of another's, and removes it. */
static bool merge_actors(ws_shrinker *s, uint32_t actor, uint32_t heir, bool at_start) {
    static ws_scenario merged;
    const ws_actor from = s->best.scenario.actors.items[actor];
    const ws_actor to = s->best.scenario.actors.items[heir];
    if (from.end == from.header + 1) return false;
    ws_scenario_copy(&merged, &s->best.scenario);
    merged.statements.count = 0;
    for (uint32_t i = 0; i <= length(s); i++) {
        if (i == (at_start ? to.header + 1 : to.end))
            for (uint32_t moved = from.header + 1; moved < from.end; moved++)
                WS_PUSH(&merged.statements, *best_at(s, moved));
        if (i < length(s) && (i <= from.header || i >= from.end))
            WS_PUSH(&merged.statements, *best_at(s, i));
    }
    uint32_t culprit = 0;
    if (ws_scenario_link(&merged, &culprit) != WS_OK) return false;
    uint32_t header = merged.actors.items[actor].header;
    ws_scenario_cut(&s->candidate.scenario, &merged, header, header + 1);
    return ws_offer_scenario(s);
}

static void remove_actors(ws_shrinker *s) {
    const ws_scenario *best = &s->best.scenario;
    for (uint32_t actor = 0; actor < best->actors.count; actor++) {
        for (uint32_t heir = 0; WS_MAX(actor, heir) < best->actors.count; heir++) {
            if (heir == actor || ws_shrinker_is_spent(s)) continue;
            if (merge_actors(s, actor, heir, false) || merge_actors(s, actor, heir, true)) continue;
            retarget_and_remove(s, actor, heir);
        }
    }
}

/* Lets one count do the work of two, as when several bursts together overflow a queue. */
static void pool_counts(ws_shrinker *s) {
    for (uint32_t gone = 0; goes_on(s, gone); gone++) {
        for (uint32_t heir = 0; goes_on(s, WS_MAX(gone, heir)); heir++) {
            const ws_statement *statement = best_at(s, heir);
            if (heir == gone || ws_op_forms[statement->op].amount_kind != WS_AMOUNT_COUNT ||
                statement->amount < 2 || statement->amount > WS_AMOUNT_MAX / 4)
                continue;
            static ws_scenario raised;
            ws_scenario_copy(&raised, &s->best.scenario);
            bool counts = ws_op_forms[best_at(s, gone)->op].amount_kind == WS_AMOUNT_COUNT;
            uint64_t other = counts ? WS_MIN(best_at(s, gone)->amount, 2048) : 0;
            bool multiplies = best_at(s, gone)->op == WS_OP_REPEAT && statement->amount <= 2048;
            raised.statements.items[heir].amount +=
                multiplies ? other * statement->amount : other + 8;
            ws_scenario_cut(&s->candidate.scenario, &raised, gone, gone + 1);
            if (s->candidate.scenario.statements.count < length(s)) ws_offer_scenario(s);
        }
    }
}

void ws_shrink_statements(ws_shrinker *s) {
    /* Large counts make every try slow, and in a long scenario most will be cut anyway. */
    if (length(s) <= SMALL) lower_amounts(s);
    remove_statements(s);
    if (s->reseeds && length(s) <= SMALL) {
        remove_actors(s);
        pool_counts(s);
    }
    use_plainer_ops(s);
    lower_amounts(s);
}

#include "cost.h"

enum {
    TASK_COST = 3,
    ENDLESS_COST = 60,        /* With the fuel that most seeds give. */
    ENDLESS_COST_A_TASK = 22, /* Now and then it outlasts a bound that grows with the crowd. */
    UNSEEDED_FUEL_FACTOR = 12
};

/* Adds to the instances of the actors that this one spawns. */
static uint64_t actor_cost(const ws_scenario *scenario, const ws_actor *actor, uint64_t times,
                           uint64_t *instances, bool *endless) {
    uint64_t enclosing[WS_NESTING_MAX] = {0};
    size_t depth = 0;
    uint64_t cost = TASK_COST * times;
    for (uint32_t i = actor->header + 1; i < actor->end; i++) {
        const ws_statement *statement = &scenario->statements.items[i];
        uint32_t op = statement->op;
        if (ws_op_opens_block(op)) enclosing[depth++] = times;
        if (op == WS_OP_REPEAT) times *= statement->amount;
        if (op == WS_OP_END && depth) times = enclosing[--depth];
        if (op == WS_OP_SPAWN) instances[statement->name] += times * statement->amount;
        *endless |= op == WS_OP_YIELD_UNTIL || op == WS_OP_RESPAWN || op == WS_OP_PINGPONG;
        cost += times * (op == WS_OP_YIELD || op == WS_OP_WAKE ? statement->amount : 1);
    }
    return cost;
}

uint64_t ws_estimate_cost(const ws_input *input) {
    static ws_scenario scenario;
    static ws_schedule schedule;
    ws_input_decode(input, &(ws_generator_settings){0}, &scenario, &schedule);
    const ws_actor *actors = scenario.actors.items;
    uint64_t instances[WS_INPUT_RECORDS_MAX + 1];
    for (size_t i = 0; i < scenario.actors.count; i++) instances[i] = !actors[i].spawned;
    uint64_t cost = 0;
    uint64_t tasks = 0;
    bool endless = false;
    /* Whoever spawns a task comes before it, once outside actors have gone first. */
    for (int outside = 1; outside >= 0; outside--) {
        for (size_t i = 0; i < scenario.actors.count; i++) {
            if ((actors[i].op == WS_OP_OUTSIDE) != outside) continue;
            tasks += instances[i];
            cost += actor_cost(&scenario, &actors[i], instances[i], instances, &endless);
        }
    }
    if (!endless) return cost;
    bool seeded = (input->seeded_kinds >> WS_CHOICE_FUEL) & 1;
    return cost +
           (ENDLESS_COST + ENDLESS_COST_A_TASK * tasks) * (seeded ? 1 : UNSEEDED_FUEL_FACTOR);
}

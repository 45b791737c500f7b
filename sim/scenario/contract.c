#include "scenario/contract.h"

#include "core/words.h"

enum {
    STEP_BUDGET = 12000,
    TIMER_STEPS = 8, /* A timer takes about as long as this many yields. */
    /* A chain outlasts the starvation bound, which grows with the crowd around it. */
    TASKS_BESIDE_A_CHAIN = 130
};

#define WORK_BUDGET_NS (9 * WS_MS) /* Under the 10 ms that make a hog. */
#define DELAY_MAX_NS (10 * WS_SECOND)

typedef struct {
    uint64_t tasks, steps, work_ns;
    uint64_t *instances; /* For each actor. */
} allowance;

/* Takes up to `wanted` for each of `times`, and returns how many each gets. */
static uint64_t take(uint64_t *left, uint64_t wanted, uint64_t times) {
    uint64_t each = wanted <= *left && wanted * times <= *left ? wanted : *left / WS_MAX(times, 1);
    *left -= each * times;
    return each;
}

static void become_yield(ws_statement *statement) {
    *statement = (ws_statement){.op = WS_OP_YIELD, .amount = 1, .line = statement->line};
}

static uint64_t steps_in_round(const ws_statement *repeat, uint32_t index) {
    uint64_t steps = repeat->link - index;
    for (const ws_statement *at = repeat + 1; at < repeat + (repeat->link - index); at++)
        if (at->op == WS_OP_SLEEP || at->op == WS_OP_BLOCKING || at->op == WS_OP_TIMEOUT)
            steps += TIMER_STEPS;
    return steps;
}

static void restrain_actor(ws_scenario *scenario, uint32_t number, allowance *left) {
    const ws_actor *actor = &scenario->actors.items[number];
    uint64_t enclosing[WS_NESTING_MAX];
    size_t depth = 0;
    uint64_t times = left->instances[number];
    for (uint32_t index = actor->header + 1; index < actor->end; index++) {
        ws_statement *statement = &scenario->statements.items[index];
        uint64_t *amount = &statement->amount;
        switch (statement->op) {
        case WS_OP_PENDING:
            *amount = 1;
            if (statement[-1].op != WS_OP_KEEP_WAKER) become_yield(statement);
            break;
        case WS_OP_PENDING_UNTIL: statement->op = WS_OP_WAIT; break;
        case WS_OP_LOCK:
        case WS_OP_UNLOCK: become_yield(statement); break;
        case WS_OP_COMPUTE:
        case WS_OP_BLOCK: *amount = take(&left->work_ns, *amount, times); break;
        case WS_OP_SLEEP:
        case WS_OP_TIMEOUT:
        case WS_OP_BLOCKING: *amount = WS_MIN(*amount, DELAY_MAX_NS); break;
        case WS_OP_SPAWN:
            if (actor->op != WS_OP_OUTSIDE && statement->name <= number) *amount = 0;
            *amount = take(&left->tasks, *amount, times);
            left->instances[statement->name] += *amount * times;
            break;
        case WS_OP_YIELD:
        case WS_OP_WAKE:
            if (*amount > 1) *amount = 1 + take(&left->steps, *amount - 1, times);
            break;
        case WS_OP_ON_DROP: enclosing[depth++] = times; break;
        case WS_OP_REPEAT:
            enclosing[depth++] = times;
            if (*amount > 1)
                *amount =
                    1 + take(&left->steps, *amount - 1, times * steps_in_round(statement, index));
            times *= *amount;
            break;
        case WS_OP_END:
            WS_ASSERT(depth > 0);
            times = enclosing[--depth];
            break;
        default: break;
        }
    }
}

void ws_scenario_keep_contract(ws_scenario *scenario, uint64_t task_budget) {
    static WS_LIST(uint64_t) instances;
    size_t actors = scenario->actors.count;
    WS_RESERVE(&instances, actors);
    allowance left = {task_budget, STEP_BUDGET, WORK_BUDGET_NS, instances.items};
    for (size_t i = 0; i < scenario->statements.count; i++)
        if (scenario->statements.items[i].op == WS_OP_RESPAWN)
            left.tasks = WS_MIN(left.tasks, TASKS_BESIDE_A_CHAIN);
    for (size_t i = 0; i < actors; i++) instances.items[i] = !scenario->actors.items[i].spawned;
    /* Whoever spawns a task comes before it. */
    for (uint32_t i = 0; i < actors; i++)
        if (scenario->actors.items[i].op == WS_OP_OUTSIDE) restrain_actor(scenario, i, &left);
    for (uint32_t i = 0; i < actors; i++)
        if (scenario->actors.items[i].op != WS_OP_OUTSIDE) restrain_actor(scenario, i, &left);
}

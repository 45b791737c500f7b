/* A scenario is a pile of motifs, each a few statements that make sense together, such as a wait
 * and its fire. Each seed allows only some motifs (swarm testing: Groce et al., ISSTA 2012), so
 * that no statement always hides the effect of another. */
#include "scenario/generate.h"

#include "core/words.h"
#include "scenario/contract.h"

#include <string.h>
#include <strings.h>

enum {
    SCENARIO_STREAM = 2,
    TASKS_MAX = 8,
    OUTSIDERS_MAX = 3,
    SCRIPT_MAX = 48,
    REACH_MAX = 10,
    MOTIF_SIZE_MAX = 12
};

#define OP(name) (1ULL << WS_OP_##name)

typedef struct {
    ws_statement statements[SCRIPT_MAX + MOTIF_SIZE_MAX];
    uint32_t count;
    bool never; /* It goes last, or it would make what follows dead. */
} script;

typedef struct {
    ws_random random;
    uint64_t without;
    uint32_t reach;
    uint32_t tasks, actors, events;
    bool has_root, uses_destructors;
    script scripts[TASKS_MAX + OUTSIDERS_MAX];
} draft;

uint32_t ws_draw_count(ws_random *random, uint32_t reach) {
    if (reach < 2 || ws_random_one_in(random, 3)) return 1 + ws_random_below(random, 3);
    uint32_t exponent =
        ws_random_one_in(random, 2) ? reach : 2 + ws_random_below(random, reach - 1);
    return (1U << exponent) - 1 + ws_random_below(random, 3);
}

uint64_t ws_draw_duration(ws_random *random, uint32_t reach) {
    /* Zero, ties, either side of a millisecond, and either side of a timer wheel's levels. */
    static const uint32_t durations_us[] = {0,     0,      1000,   1000,   20,      100,    1500,
                                            2000,  999,    5000,   1,      10000,   63000,  64000,
                                            65000, 150000, 256000, 257000, 1000000, 4500000};
    return WS_US * durations_us[ws_random_below(random, 10 + reach)];
}

static uint32_t below(draft *d, uint32_t bound) {
    return ws_random_below(&d->random, bound);
}

static bool one_in(draft *d, uint32_t odds) {
    return ws_random_one_in(&d->random, odds);
}

static bool allows(const draft *d, uint32_t op) {
    return !((d->without >> op) & 1);
}

static uint32_t any_task(draft *d) {
    return below(d, d->tasks);
}

static uint32_t task_other_than(draft *d, uint32_t task) {
    return d->tasks == 1 ? task : (task + 1 + below(d, d->tasks - 1)) % d->tasks;
}

/* Who acts on a task: now and then the task itself. */
static uint32_t actor_for(draft *d, uint32_t task) {
    if (d->actors > d->tasks && one_in(d, 2)) return d->tasks + below(d, d->actors - d->tasks);
    return one_in(d, 5) ? task : task_other_than(d, task);
}

static void add(draft *d, uint32_t actor, uint32_t op, uint32_t name, uint64_t amount) {
    script *s = &d->scripts[actor];
    if (allows(d, op) && s->count < WS_COUNT(s->statements))
        s->statements[s->count++] = (ws_statement){.op = op, .name = name, .amount = amount};
}

static bool has_room(const draft *d, uint32_t actor) {
    return d->scripts[actor].count < SCRIPT_MAX;
}

/* Adds a statement that never waits, in a destructor now and then. */
static void act(draft *d, uint32_t actor, uint32_t op, uint32_t name, uint64_t amount) {
    if (!allows(d, op) || !has_room(d, actor)) return;
    bool is_task = actor < d->tasks;
    bool on_drop = is_task && d->uses_destructors && one_in(d, 2);
    if (is_task && !on_drop && one_in(d, 4)) add(d, actor, WS_OP_YIELD, 0, 1);
    if (on_drop) add(d, actor, WS_OP_ON_DROP, 0, 0);
    add(d, actor, op, name, amount);
    if (on_drop) add(d, actor, WS_OP_END, 0, 0);
}

static uint32_t some_event(draft *d) {
    return d->events && one_in(d, 5) ? below(d, d->events) : d->events++;
}

static void add_yield(draft *d, uint32_t task) {
    add(d, task, WS_OP_YIELD, 0, ws_draw_count(&d->random, d->reach));
}

static void add_wait(draft *d, uint32_t task) {
    uint32_t event = some_event(d);
    add(d, task, WS_OP_WAIT, event, 0);
    if (one_in(d, 4)) add(d, task_other_than(d, task), WS_OP_WAIT, event, 0);
    if (!one_in(d, 8)) act(d, actor_for(d, task), WS_OP_FIRE, event, 0);
}

static void add_select(draft *d, uint32_t task) {
    uint32_t first = d->events;
    d->events += 2 + one_in(d, 3);
    for (uint32_t event = first; event < d->events; event++)
        add(d, task, event == first ? WS_OP_SELECT : WS_OP_OR, event, 0);
    uint32_t firer = actor_for(d, task);
    for (uint32_t event = first; event < d->events; event++)
        act(d, one_in(d, 2) ? firer : actor_for(d, task), WS_OP_FIRE, event, 0);
}

static void add_join(draft *d, uint32_t task) {
    add(d, task, WS_OP_JOIN, task_other_than(d, task), 0);
}

static void add_never(draft *d, uint32_t task) {
    d->scripts[task].never = true;
}

static void add_spawn(draft *d, uint32_t task) {
    uint32_t outsiders = d->actors - d->tasks;
    if ((task == 0 && d->has_root) || task + outsiders == 0) task = d->tasks - 1;
    if ((task == 0 && d->has_root) || task + outsiders == 0) return;
    uint32_t parent = below(d, task + outsiders);
    if (parent >= task) parent += d->tasks - task;
    act(d, parent, WS_OP_SPAWN, task, one_in(d, 3) ? 1 : ws_draw_count(&d->random, d->reach));
}

static void add_cancel(draft *d, uint32_t task) {
    uint32_t actor = actor_for(d, task);
    act(d, actor, WS_OP_CANCEL, task, 0);
    if (one_in(d, 6)) act(d, actor, WS_OP_CANCEL, task, 0);
    /* Whoever cancels a task seldom has further use for its handle. */
    if (one_in(d, 3)) act(d, actor, WS_OP_DETACH, task, 0);
}

static void add_detach(draft *d, uint32_t task) {
    act(d, actor_for(d, task), WS_OP_DETACH, task, 0);
}

static void add_shutdown(draft *d, uint32_t task) {
    act(d, actor_for(d, task), WS_OP_SHUTDOWN, 0, 0);
}

static void add_destroy(draft *d, uint32_t task) {
    act(d, actor_for(d, task), WS_OP_DESTROY, 0, 0);
}

static void add_sleep(draft *d, uint32_t task) {
    uint64_t delay_ns = ws_draw_duration(&d->random, d->reach);
    add(d, task, WS_OP_SLEEP, 0, delay_ns);
    if (one_in(d, 3)) add(d, task_other_than(d, task), WS_OP_SLEEP, 0, delay_ns);
}

/* A short timer that is set again each time it fires. Such things outlast the rest of a program. */
static void add_ticker(draft *d, uint32_t task) {
    if (!allows(d, WS_OP_REPEAT)) return;
    add(d, task, WS_OP_REPEAT, 0, 1 + ws_draw_count(&d->random, REACH_MAX));
    add(d, task, WS_OP_SLEEP, 0, ws_draw_duration(&d->random, 0));
    add(d, task, WS_OP_END, 0, 0);
}

static void add_timeout(draft *d, uint32_t task) {
    uint32_t target = task_other_than(d, task);
    add(d, task, WS_OP_TIMEOUT, target, ws_draw_duration(&d->random, d->reach));
}

static void add_blocking(draft *d, uint32_t task) {
    add(d, task, WS_OP_BLOCKING, 0, ws_draw_duration(&d->random, d->reach));
}

static void add_kept_waker(draft *d, uint32_t task) {
    add(d, task, WS_OP_KEEP_WAKER, 0, 0);
    if (!one_in(d, 3)) add(d, task, WS_OP_PENDING, 0, 1);
    for (uint32_t uses = below(d, 3) + !one_in(d, 4); uses > 0; uses--) {
        uint32_t actor = actor_for(d, task);
        uint32_t manner = below(d, 6);
        if (manner < 3)
            act(d, actor, WS_OP_WAKE, task, manner ? ws_draw_count(&d->random, d->reach) : 1);
        else
            act(d, actor, manner < 5 ? WS_OP_WAKE_ONCE : WS_OP_DROP_WAKER, task, 0);
    }
}

static void add_guard(draft *d, uint32_t task) {
    add(d, task, WS_OP_HOLD, 0, 0);
}

static void add_endless(draft *d, uint32_t task) {
    uint32_t event = d->events++;
    uint32_t op = WS_OP_YIELD_UNTIL + below(d, 3);
    /* It takes several to keep every worker of a pool busy. */
    uint32_t count = one_in(d, 3) ? 1 + below(d, d->tasks) : 1;
    for (uint32_t i = 0; i < count; i++) add(d, (task + i) % d->tasks, op, event, 0);
    if (one_in(d, 2)) act(d, actor_for(d, task), WS_OP_FIRE, event, 0);
}

static void add_compute(draft *d, uint32_t task) {
    add(d, task, WS_OP_COMPUTE, 0, WS_US << below(d, 13));
}

/* Wraps the end of a script, from a statement that stands by itself. */
static void add_repeat(draft *d, uint32_t task) {
    script *s = &d->scripts[one_in(d, 3) ? actor_for(d, task) : task];
    uint32_t start = s->count;
    uint32_t depth = 0;
    for (uint32_t wanted = 1 + below(d, 3); start > 0 && wanted > 0;) {
        uint32_t op = s->statements[--start].op;
        depth += (uint32_t)(op == WS_OP_END) - ws_op_opens_block(op);
        wanted -= depth == 0 && op != WS_OP_OR && op != WS_OP_PENDING;
    }
    if (start == s->count || s->count >= SCRIPT_MAX) return;
    memmove(&s->statements[start + 1], &s->statements[start],
            (s->count++ - start) * sizeof(ws_statement));
    uint32_t count = ws_draw_count(&d->random, d->reach);
    s->statements[start] = (ws_statement){.op = WS_OP_REPEAT, .amount = WS_MAX(count, 2)};
    s->statements[s->count++] = (ws_statement){.op = WS_OP_END};
}

static const struct {
    void (*add)(draft *d, uint32_t task);
    uint64_t ops;    /* It needs one of these. */
    uint8_t allowed; /* In this many seeds of 16. */
    uint8_t weight;
} motifs[] = {
    {add_yield, OP(YIELD), 11, 3},
    {add_wait, OP(WAIT), 11, 3},
    {add_select, OP(SELECT), 4, 1},
    {add_join, OP(JOIN), 4, 1},
    {add_never, OP(NEVER), 4, 1},
    {add_spawn, OP(SPAWN), 10, 3},
    {add_cancel, OP(CANCEL), 8, 2},
    {add_detach, OP(DETACH), 4, 1},
    {add_shutdown, OP(SHUTDOWN), 2, 1},
    {add_destroy, OP(DESTROY), 2, 1},
    {add_sleep, OP(SLEEP), 6, 3},
    {add_ticker, OP(SLEEP), 3, 1},
    {add_timeout, OP(TIMEOUT), 3, 1},
    {add_blocking, OP(BLOCKING), 2, 1},
    {add_kept_waker, OP(KEEP_WAKER), 7, 2},
    {add_guard, OP(HOLD), 1, 1},
    {add_endless, OP(YIELD_UNTIL) | OP(RESPAWN) | OP(PINGPONG), 5, 2},
    {add_compute, OP(COMPUTE), 2, 1},
    {add_repeat, OP(REPEAT), 6, 2},
};

static void choose_cast(draft *d, uint64_t max_tasks, bool large) {
    static const uint8_t reaches[] = {1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 6, 7, 8, 9, REACH_MAX};
    d->reach = reaches[below(d, WS_COUNT(reaches))];
    uint32_t tasks = 1 + below(d, large ? TASKS_MAX : 4);
    d->tasks = (uint32_t)WS_MIN(tasks, max_tasks);
    uint32_t outsiders = below(d, large ? OUTSIDERS_MAX + 1 : 3);
    d->actors = d->tasks + (allows(d, WS_OP_OUTSIDE) ? outsiders : 0);
    d->has_root = one_in(d, 4) && allows(d, WS_OP_ROOT);
    d->uses_destructors = one_in(d, 3) && allows(d, WS_OP_ON_DROP);
    d->events = 0;
    for (uint32_t actor = 0; actor < d->actors; actor++) {
        d->scripts[actor].count = 0;
        d->scripts[actor].never = false;
    }
}

static void add_motifs(draft *d, uint32_t count) {
    uint8_t urn[4 * WS_COUNT(motifs)];
    uint32_t balls = 0;
    uint64_t dice = 0;
    for (size_t motif = 0; motif < WS_COUNT(motifs); motif++, dice >>= 4) {
        if (motif % 16 == 0) dice = ws_random_next(&d->random);
        bool allowed = (dice & 15) < motifs[motif].allowed && (motifs[motif].ops & ~d->without);
        memset(&urn[balls], (int)motif, 4);
        balls += (uint32_t)allowed * motifs[motif].weight;
    }
    for (; balls && count > 0; count--) {
        uint32_t task = any_task(d);
        if (has_room(d, task)) motifs[urn[below(d, balls)]].add(d, task);
    }
}

void ws_generate(ws_scenario *scenario, uint64_t seed, const ws_generator_settings *settings) {
    draft d;
    d.random = ws_random_from(seed, SCENARIO_STREAM);
    d.without = settings->without;
    uint64_t max_tasks = settings->max_tasks ? settings->max_tasks : WS_TASK_BUDGET_DEFAULT;
    bool large = one_in(&d, 8);
    choose_cast(&d, max_tasks, large);
    add_motifs(&d, 2 + below(&d, large ? 24 : 8));

    ws_scenario_clear(scenario);
    for (uint32_t actor = 0; actor < d.actors; actor++) {
        const script *s = &d.scripts[actor];
        uint32_t header = actor == 0 && d.has_root ? WS_OP_ROOT : WS_OP_TASK;
        if (actor >= d.tasks && s->count == 0) continue;
        WS_PUSH(&scenario->statements,
                (ws_statement){.op = actor < d.tasks ? header : WS_OP_OUTSIDE});
        for (uint32_t i = 0; i < s->count; i++) WS_PUSH(&scenario->statements, s->statements[i]);
        if (s->never) WS_PUSH(&scenario->statements, (ws_statement){.op = WS_OP_NEVER});
    }
    ws_scenario_must_link(scenario);
    ws_scenario_keep_contract(scenario, max_tasks - d.tasks);
}

ws_status ws_generator_leave_out(ws_generator_settings *settings, const char *keyword) {
    uint32_t first = 0;
    WS_TRY(ws_op_parse(keyword, &first));
    if (first == WS_OP_TASK) return ws_error(WS_ERR_INPUT, "a scenario cannot do without 'task'");
    for (uint32_t op = first; op < WS_OPS; op++)
        if (ws_op_forms[op].keyword && !strcasecmp(ws_op_forms[op].keyword, keyword))
            settings->without |= 1ULL << op;
    return WS_OK;
}

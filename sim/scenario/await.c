#include "scenario/await.h"

#include "core/choice.h"
#include "scenario/action.h"
#include "scenario/spawn.h"
#include "scenario/timer.h"
#include "scenario/waker.h"

/* An executor that polls inside spawn nests a chain on its stack, which no real program would. */
enum { CHAIN_DEPTH_MAX = 64 };

typedef struct {
    ws_signal turn[2]; /* The task's, and its partner's. */
} rally;

static ws_pool rallies = {.place = WS_POOL_RALLIES, .what = "ping-pongs", .size = sizeof(rally)};

static struct {
    uint32_t choice;
    uint64_t burnt, tank, redundant_wakes_before;
    uint32_t chain_depth;
} fuel;

/* The dull amount outlasts the starvation bound, with room for a timer to come due first. */
static const uint16_t scant_fuel[] = {0, 1, 2, 3, 4, 5, 8, 17, 33, 65, 129, 257};

void ws_awaits_reset(void) {
    ws_pool_reset(&rallies);
    fuel.burnt = fuel.tank = fuel.chain_depth = 0;
}

/* The bound grows with the run, so the tank is looked at again each time that it seems empty. */
static WS_NOINLINE bool refuel(void) {
    if (fuel.burnt == 0) {
        fuel.choice = ws_choose(WS_CHOICE_FUEL, WS_COUNT(scant_fuel), ws_random_below);
        fuel.redundant_wakes_before = ws_scene.redundant_wakes;
    }
    /* The chain's own wakes may be redundant, and it must not live on those. */
    uint64_t bound = ws_scene_bound() - (ws_scene.redundant_wakes - fuel.redundant_wakes_before);
    fuel.tank = fuel.choice ? scant_fuel[fuel.choice] : 2 * WS_MIN(bound, ws_run_size / 4) + 512;
    return fuel.burnt < fuel.tank;
}

static ws_signal *event_at(const ws_statement *statement) {
    return &ws_stage.events.items[statement->name];
}

WS_INLINE bool ws_endless_goes_on(const ws_statement *statement) {
    if (event_at(statement)->fired || fuel.burnt >= fuel.tank) return false;
    fuel.burnt++;
    return true;
}

bool ws_endless_is_over(const ws_cursor *at) {
    if (ws_endless_goes_on(at->at)) return false;
    if (event_at(at->at)->fired) return true;
    if (refuel()) return !ws_endless_goes_on(at->at);
    ws_fire_event(at, true);
    return true;
}

bool ws_await_select(ws_task *task, const ws_waker *waker) {
    const ws_statement *first = task->cursor.at;
    const ws_statement *last = first;
    bool over = event_at(first)->fired;
    while (last[1].op == WS_OP_OR) over |= event_at(++last)->fired;
    for (const ws_statement *option = first; option <= last && !over; option++)
        over = !ws_signal_wait(event_at(option), task, waker);
    if (over) task->cursor.at = last;
    return over;
}

ws_signal *ws_join_signal(uint32_t actor, ws_task **joined) {
    ws_role *role = &ws_stage.roles.items[actor];
    if (!*joined) *joined = role->newest;
    if (!*joined) return &role->spawned;
    return (*joined)->ended.fired ? NULL : &(*joined)->ended;
}

bool ws_await_join(ws_task *task, const ws_waker *waker) {
    for (;;) {
        ws_signal *signal = ws_join_signal(task->cursor.at->name, &task->joined);
        if (!signal) return true;
        if (ws_signal_wait(signal, task, waker)) return false;
    }
}

bool ws_await_sleep(ws_task *task, const ws_waker *waker) {
    const ws_statement *statement = task->cursor.at;
    ws_timer *timer = task->awaited;
    if (timer) return !ws_signal_wait(&timer->signal, task, waker);
    timer =
        ws_timer_create(task, &task->cursor, statement->amount, statement->op != WS_OP_BLOCKING);
    task->awaited = timer;
    ws_signal_wait(&timer->signal, task, waker);
    ws_timer_start(timer);
    return false;
}

bool ws_await_timeout(ws_task *task, const ws_waker *waker) {
    if (ws_await_join(task, waker)) return true;
    if (!ws_await_sleep(task, waker)) return false;
    ws_cancel(task->joined, &task->cursor);
    return true;
}

bool ws_await_respawn(ws_task *task, const ws_waker *waker) {
    if (!task->progress && !ws_endless_is_over(&task->cursor)) {
        task->progress = 1;
        bool goes_on = ++fuel.chain_depth <= CHAIN_DEPTH_MAX && ws_spawn_helper(task, NULL);
        fuel.chain_depth--;
        if (!goes_on) ws_fire_event(&task->cursor, true);
    }
    return (task->spawn_bits & WS_SPAWN_HELPER) ||
           !ws_signal_wait(event_at(task->cursor.at), task, waker);
}

bool ws_await_pingpong(ws_task *task, const ws_waker *waker) {
    rally *game = task->awaited;
    if (!game) {
        if (event_at(task->cursor.at)->fired) return true;
        task->awaited = game = ws_pool_take(&rallies);
        *game = (rally){.turn[1].fired = true};
        if (!ws_spawn_helper(task, game)) {
            ws_fire_event(&task->cursor, true);
            return true;
        }
    }
    size_t side = (task->spawn_bits & WS_SPAWN_HELPER) != 0;
    while (!ws_signal_wait(&game->turn[side], task, waker)) {
        task->progress++;
        bool over = ws_endless_is_over(&task->cursor);
        game->turn[side].fired = false;
        bool waits = !over && ws_signal_wait(&game->turn[side], task, waker);
        ws_signal_fire(&game->turn[!side], &task->cursor);
        if (over || waits) return over;
    }
    return false;
}

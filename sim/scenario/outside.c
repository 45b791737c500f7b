#include "scenario/outside.h"

#include "core/choice.h"
#include "scenario/action.h"
#include "scenario/await.h"
#include "scenario/remote.h"
#include "scenario/timer.h"

/* A landing is one of these, or the number of polls to wait plus LAND_AT_ONCE. */
enum { LAND_WHEN_IDLE, LAND_AT_ONCE, LANDINGS = 1026 };
enum {
    /* An executor that is never idle still gets its steps. */
    IDLE_WAIT_POLLS = 65536,
    RETRY_POLLS = 16
};

ws_outsider_list ws_outsiders;
static size_t first_unfinished;
static uint64_t landing_poll;

/* A bit for each actor that may be able to step, so that a crowd which waits costs nothing. */
static struct {
    WS_LIST(uint64_t) words;
    size_t first_word, count;
} hopefuls;

static void set_hopeful(size_t index, bool hopeful) {
    uint64_t bit = 1ULL << index % 64;
    uint64_t *word = &hopefuls.words.items[index / 64];
    hopefuls.count += (size_t)hopeful - ((*word & bit) != 0);
    *word = hopeful ? *word | bit : *word & ~bit;
    if (hopeful) hopefuls.first_word = WS_MIN(hopefuls.first_word, index / 64);
}

void ws_outside_reset(void) {
    const ws_scenario *scenario = ws_stage.scenario;
    const ws_statement *statements = scenario->statements.items;
    ws_outsiders.count = first_unfinished = 0;
    hopefuls.words.count = hopefuls.first_word = hopefuls.count = 0;
    landing_poll = WS_NEVER;
    for (uint32_t number = 0; number < scenario->actors.count; number++) {
        const ws_actor *actor = &scenario->actors.items[number];
        if (actor->op != WS_OP_OUTSIDE) continue;
        ws_cursor start = {.at = &statements[actor->header + 1], .by = WS_BY_OUTSIDE(number)};
        WS_PUSH(&ws_outsiders, (ws_outsider){.cursor = start, .end = &statements[actor->end]});
        if (ws_outsiders.count % 64 == 1) WS_PUSH(&hopefuls.words, 0);
        set_hopeful(ws_outsiders.count - 1, true);
    }
}

void ws_outside_rouse(ws_signal *signal) {
    while (signal->watcher) {
        ws_outsider *outsider = &ws_outsiders.items[signal->watcher - 1];
        set_hopeful(signal->watcher - 1, true);
        outsider->watching = false;
        signal->watcher = outsider->next_watcher;
    }
}

/* NULL if it is over. */
static ws_signal *signal_awaited(ws_outsider *outsider) {
    const ws_statement *statement = outsider->cursor.at;
    if (statement->op == WS_OP_WAIT) return &ws_stage.events.items[statement->name];
    if (statement->op == WS_OP_JOIN) {
        ws_task *joined = outsider->awaited;
        ws_signal *signal = ws_join_signal(statement->name, &joined);
        outsider->awaited = joined;
        return signal;
    }
    if (!outsider->awaited) {
        outsider->awaited = ws_timer_create(NULL, &outsider->cursor, statement->amount, false);
        ws_timer_start(outsider->awaited);
    }
    return &((ws_timer *)outsider->awaited)->signal;
}

static bool has_waited(ws_outsider *outsider) {
    if (outsider->watching) return false;
    ws_signal *signal = signal_awaited(outsider);
    if (!signal || signal->fired) return true;
    outsider->watching = true;
    outsider->next_watcher = signal->watcher;
    signal->watcher = (uint32_t)(outsider - ws_outsiders.items) + 1;
    return false;
}

/* Moves on to the next step, since repeats and waits are not steps. */
bool ws_outsider_is_ready(ws_outsider *outsider) {
    ws_cursor *cursor = &outsider->cursor;
    /* On the host, a spent budget does not unwind. */
    while (!outsider->stepping && cursor->at != outsider->end &&
           ws_scene.steps <= ws_scene_budget()) {
        uint32_t op = cursor->at->op;
        if (op == WS_OP_REPEAT || op == WS_OP_END) {
            ws_act(cursor);
        } else if (op == WS_OP_WAIT || op == WS_OP_JOIN || op == WS_OP_SLEEP) {
            if (!has_waited(outsider)) return false;
            outsider->awaited = NULL;
            cursor->at++;
        } else {
            return true;
        }
    }
    return false;
}

void ws_outsider_step(ws_outsider *outsider) {
    outsider->stepping = true;
    ws_emit_at(&outsider->cursor, WS_EVENT_STEP, outsider->remote, WS_NONE, 0);
    ws_act(&outsider->cursor);
    outsider->stepping = false;
    ws_outsider_is_ready(outsider); /* A sleep starts now. */
}

static bool all_have_finished(void) {
    for (; first_unfinished < ws_outsiders.count; first_unfinished++) {
        const ws_outsider *outsider = &ws_outsiders.items[first_unfinished];
        if (outsider->cursor.at != outsider->end) return false;
    }
    return true;
}

ws_outsider *ws_outside_pick(bool or_clock) {
    /* The first few are choice enough, and a crowd of actors then costs no more than they do. */
    ws_outsider *ready[8];
    uint32_t count = 0;
    if (all_have_finished() || ws_scene.destroy_wanted) return NULL;
    size_t unseen = hopefuls.count;
    for (size_t word = hopefuls.first_word; unseen && count < WS_COUNT(ready); word++) {
        for (uint64_t bits = hopefuls.words.items[word]; bits && count < WS_COUNT(ready);
             bits &= bits - 1, unseen--) {
            size_t index = 64 * word + (size_t)__builtin_ctzll(bits);
            ws_outsider *outsider = &ws_outsiders.items[index];
            if (ws_outsider_is_ready(outsider))
                ready[count++] = outsider;
            else if (!outsider->stepping)
                set_hopeful(index, false);
        }
        hopefuls.first_word += word == hopefuls.first_word && !hopefuls.words.items[word];
    }
    if (count == 0) return NULL;
    uint32_t choice = ws_choose(WS_CHOICE_ACTOR, count + or_clock, ws_random_below);
    return choice < count ? ready[choice] : NULL;
}

static uint32_t draw_landing(ws_random *random, uint32_t options) {
    uint32_t manner = ws_random_below(random, 10);
    if (manner < 6) return manner < 3 ? LAND_WHEN_IDLE : LAND_AT_ONCE;
    uint32_t reach = manner < 9 ? 6 : 2U << ws_random_below(random, 10);
    return (LAND_AT_ONCE + 1 + ws_random_below(random, reach)) % options;
}

/* Chooses where the next step lands, and returns whether that is right here. */
static bool next_lands_at_once(void) {
    landing_poll = WS_NEVER;
    if (all_have_finished()) return false;
    uint32_t landing = ws_choose(WS_CHOICE_LANDING, LANDINGS, draw_landing);
    landing_poll =
        ws_scene.polls + (landing == LAND_WHEN_IDLE ? IDLE_WAIT_POLLS : landing - LAND_AT_ONCE);
    ws_scene.attention_ns = 0;
    return landing == LAND_AT_ONCE;
}

void ws_outside_deliver(ws_outsider *outsider) {
    while (outsider) {
        landing_poll = WS_NEVER; /* The step may lead to polls. */
        if (outsider->remote)
            ws_remote_release(outsider);
        else
            ws_outsider_step(outsider);
        bool at_once = next_lands_at_once();
        /* What follows a shutdown must come after it. */
        outsider = at_once && !ws_scene.shutdown_wanted ? ws_outside_pick(false) : NULL;
    }
}

void ws_outside_begin(void) {
    for (size_t i = 0; i < ws_outsiders.count; i++) ws_outsider_is_ready(&ws_outsiders.items[i]);
    if (next_lands_at_once()) ws_outside_deliver(ws_outside_pick(false));
}

uint64_t ws_outside_attend(void) {
    if (ws_scene.polls >= landing_poll) {
        landing_poll = all_have_finished() ? WS_NEVER : ws_scene.polls + RETRY_POLLS;
        /* A shutdown holds later steps back, unless it is itself waiting for the scenario's root.
         */
        if (!ws_scene.shutdown_wanted ||
            (ws_scene.root && !(ws_scene.root->spawn_bits & WS_SPAWN_HELPER)))
            ws_outside_deliver(ws_outside_pick(false));
    }
    return landing_poll;
}

void ws_outside_hurry(void) {
    landing_poll = ws_scene.polls;
    ws_scene.attention_ns = 0;
}

#include "core/choice.h"

#include <stdlib.h>
#include <string.h>

enum { SCHEDULE_STREAM = 1 };

const char *const ws_choice_names[WS_CHOICE_KINDS] = {
    [WS_CHOICE_ACTOR] = "actor",       [WS_CHOICE_LANDING] = "landing",
    [WS_CHOICE_TIMER] = "timer",       [WS_CHOICE_OVERSLEEP] = "oversleep",
    [WS_CHOICE_FUEL] = "fuel",         [WS_CHOICE_WAKE_STYLE] = "wake-style",
    [WS_CHOICE_TEARDOWN] = "teardown", [WS_CHOICE_REMOTE] = "remote",
    [WS_CHOICE_THREAD] = "thread",     [WS_CHOICE_WAITER] = "waiter",
    [WS_CHOICE_SPURIOUS] = "spurious", [WS_CHOICE_ENTROPY] = "entropy",
    [WS_CHOICE_GRAIN] = "grain",       [WS_CHOICE_LAG] = "lag",
    [WS_CHOICE_ROOT] = "root",
};

ws_choice_state ws_choices;

static int compare_decisions(const void *left, const void *right) {
    const ws_decision *a = left;
    const ws_decision *b = right;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void ws_schedule_sort(ws_schedule *schedule) {
    if (schedule->count)
        qsort(schedule->items, schedule->count, sizeof(ws_decision), compare_decisions);
}

void ws_schedule_copy(ws_schedule *to, const ws_schedule *from) {
    to->count = 0;
    for (size_t i = 0; i < from->count; i++) WS_PUSH(to, from->items[i]);
}

void ws_choices_begin(const ws_choice_source *source) {
    ws_choices.seeded_kinds = source->seeded_kinds;
    ws_choices.random = ws_random_from(source->seed, SCHEDULE_STREAM);
    memset(ws_choices.made, 0, sizeof ws_choices.made);
    if (source->seeded_kinds == WS_CHOICES_ALL) return;

    const ws_schedule *schedule = source->schedule;
    const ws_decision *next = schedule ? schedule->items : NULL;
    ws_choices.end = next ? next + schedule->count : NULL;
    for (uint32_t kind = 0; kind < WS_CHOICE_KINDS; kind++) {
        while (next && next != ws_choices.end && next->kind < kind) next++;
        ws_choices.next[kind] = next;
    }
}

void ws_choices_listen(ws_choice_listener *listener, void *context) {
    ws_choices.listener = listener;
    ws_choices.listener_context = context;
}

uint32_t ws_often_dull(ws_random *random, uint32_t options) {
    return ws_random_one_in(random, 2) ? 0 : ws_random_below(random, options);
}

#include "campaign/search.h"

#include "world/scheduler.h"

enum { FORKS_MAX = 1 << 20 };

/* A choice that a run met. */
typedef struct {
    ws_decision decision;
    uint32_t options;
    bool free;
} fork_point;

struct ws_search {
    ws_coverage coverage;
    uint64_t scenario_count;
    uint64_t run, scenario;
    uint64_t schedules; /* Under the bound in progress. */
    bool pruned;        /* By that bound. */
    bool lost;          /* A run was too long to follow, or strayed from its plan. */
    bool done;
    uint32_t planned, met; /* Lengths of the path. */
    fork_point path[FORKS_MAX];
};

ws_search *ws_search_open(uint64_t bound, uint64_t scenario_count) {
    ws_search *search = ws_map(sizeof *search, true);
    search->coverage.bound = bound;
    search->scenario_count = scenario_count;
    return search;
}

void ws_search_close(ws_search *search) {
    ws_unmap(search, sizeof *search);
}

static bool is_free(uint32_t kind) {
    return kind == WS_CHOICE_WAITER || kind == WS_CHOICE_GRAIN || kind == WS_CHOICE_REMOTE ||
           (kind == WS_CHOICE_THREAD && ws_scheduler.must_switch);
}

static void note_choice(void *context, ws_decision decision, uint32_t options) {
    ws_search *search = context;
    if (decision.kind == WS_CHOICE_ENTROPY) options = 1;
    /* Counted afresh, since a run may be repeated. */
    uint32_t met = 0;
    for (size_t kind = 0; kind < WS_CHOICE_KINDS; kind++) met += ws_choices.made[kind];
    if (met > FORKS_MAX) {
        search->lost = true;
        return;
    }
    fork_point *point = &search->path[met - 1];
    if (met <= search->planned)
        search->lost |= point->decision.kind != decision.kind || point->options != options;
    else
        *point = (fork_point){decision, options, is_free(decision.kind)};
    search->met = met;
}

void ws_search_watch(ws_search *search) {
    ws_choices_listen(note_choice, search);
}

static bool departs(const fork_point *point) {
    return point->decision.value && !point->free;
}

/* Depth first: takes the next option at the last choice that has one within the bound. */
static bool backtrack(ws_search *search) {
    uint64_t departures = 0;
    for (uint32_t i = 0; i < search->planned; i++) departures += departs(&search->path[i]);
    for (uint32_t at = WS_MAX(search->met, search->planned); at-- > 0;) {
        fork_point *point = &search->path[at];
        departures -= departs(point);
        if (point->decision.value + 1 == point->options) continue;
        if (point->free || departures < search->coverage.bounds_covered) {
            point->decision.value++;
            search->planned = at + 1;
            return true;
        }
        search->pruned = true;
    }
    search->planned = 0;
    return false;
}

static void advance(ws_search *search) {
    ws_coverage *coverage = &search->coverage;
    search->lost |= search->met < search->planned;
    search->schedules++;
    bool more = backtrack(search);
    search->met = 0;
    if (more || ++search->scenario < search->scenario_count) return;
    search->done = search->lost;
    if (search->lost) return;
    coverage->schedules = search->schedules;
    coverage->whole = !search->pruned;
    coverage->bounds_covered = coverage->whole ? coverage->bound + 1 : coverage->bounds_covered + 1;
    search->done = coverage->bounds_covered > coverage->bound;
    search->scenario = search->schedules = 0;
    search->pruned = false;
}

bool ws_search_plan(ws_search *search, uint64_t run, uint64_t *scenario,
                    ws_choice_source *choices) {
    static ws_schedule schedule;
    if (run != search->run && !search->done) advance(search);
    search->run = run;
    schedule.count = 0;
    for (uint32_t i = 0; i < search->planned; i++)
        if (search->path[i].decision.value) WS_PUSH(&schedule, search->path[i].decision);
    ws_schedule_sort(&schedule);
    *scenario = search->scenario;
    *choices = (ws_choice_source){.schedule = &schedule};
    return !search->done;
}

ws_coverage ws_search_coverage(const ws_search *search) {
    return search->coverage;
}

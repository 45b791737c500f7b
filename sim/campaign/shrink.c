#include "campaign/shrink.h"

#include "campaign/process.h"
#include "campaign/recording.h"
#include "campaign/shrinker.h"
#include "campaign/trace.h"
#include "scenario/edit.h"
#include "scenario/generate.h"
#include "world/strategy.h"

#include <stdlib.h>
#include <string.h>

enum {
    EFFORT = 150000000,
    /* What a run costs beside its events, in events. */
    RUN_COST = 300,
    SLOW_RUN_COST = 150000, /* One that hangs, or has a process to itself. */
    SPARE_EVENTS = 10000,   /* Enough for an endless statement on the dull amount of fuel. */
    SHORT_RUN = 200,
    FRESH_STARTS = 4,
    FEW_PREEMPTIONS = 3,
    FRESH_SCENARIOS = 6000,
    RESEEDS = 12,
    RESEEDS_WITH_THREADS = 300,
    RESEEDS_FOR_TURNS = 3,
    FLAKY_REPEATS = 24
};

#define BY_VALUE (1U << WS_TRAIT_WAKE_BY_VALUE)

/* The latest run. */
static ws_schedule made;
static uint64_t preemptions;
static bool ran_away;

bool ws_shrinker_is_spent(const ws_shrinker *shrinker) {
    return shrinker->effort == 0 || shrinker->met_plainer_bug || ws_is_interrupted();
}

/* An edit can make a task spawn itself, or an endless statement last. */
static void watch_run(void *shrinker, const ws_event *event) {
    preemptions += ws_is_preemption(event);
    const ws_shrinker *s = shrinker;
    if (ws_events_count() <= s->events_max && !(s->same_scenario && preemptions > s->preemptions))
        return;
    ran_away = true;
    ws_world_abandon();
}

static void diagnose(ws_shrinker *s, const ws_scenario *scenario, const ws_choice_source *choices,
                     ws_diagnosis *diagnosis) {
    static ws_recording recording;
    bool flaky = s->cause.kind == WS_NONDETERMINISM;
    uint64_t cost = SLOW_RUN_COST;
    preemptions = 0;
    ran_away = false;
    if (s->isolated) {
        ws_record(&recording, scenario, choices, WS_KIND_BIT(s->cause.kind));
        *diagnosis = recording.ending.diagnosis;
        ws_schedule_copy(&made, &recording.schedule);
    } else {
        made.count = 0;
        ws_choices_listen(ws_schedule_collect, &made);
        ws_diagnose(scenario, choices, watch_run, s, diagnosis);
        ws_choices_listen(NULL, NULL);
        if (flaky && !ran_away) ws_check_repeatable(scenario, choices, FLAKY_REPEATS, diagnosis);
        if (!(diagnosis->outcome.kinds & WS_KIND_BIT(WS_HANG)))
            cost = (RUN_COST + ws_events_count() + 2 * ws_scheduler.steps) *
                   (flaky ? FLAKY_REPEATS : 1);
    }
    s->effort -= WS_MIN(s->effort, cost + 4 * scenario->statements.count);
}

/* Whether the run has the bug, with `*cause` as its cause. */
static bool has_the_bug(ws_shrinker *s, const ws_scenario *scenario, ws_choice_source choices,
                        ws_cause *cause) {
    ws_diagnosis diagnosis;
    *cause = s->cause;
    if (ws_shrinker_is_spent(s)) return false;
    if (s->judge) return s->judge(s, scenario, &choices, &made);
    diagnose(s, scenario, &choices, &diagnosis);
    uint32_t kinds = diagnosis.outcome.kinds;
    if (ran_away || !(kinds & WS_KIND_BIT(s->cause.kind))) return false;
    if (kinds & WS_KINDS_BLAMING_TASKS & ~s->task_kinds) return false;
    *cause = diagnosis.causes[s->cause.kind];
    if (cause->site != s->cause.site || (cause->traits & ~s->first_cause.traits)) return false;
    if (!s->any_situation) return cause->situation == s->cause.situation;
    s->met_plainer_bug = !cause->traits;
    return !s->met_plainer_bug;
}

static bool accept(ws_shrinker *s, const ws_cause *cause) {
    ws_schedule_sort(&made);
    ws_schedule_copy(&s->best.schedule, &made);
    s->cause = *cause;
    s->preemptions = preemptions;
    if (!s->isolated) s->events_max = WS_MIN(s->events_max, 2 * ws_events_count() + SPARE_EVENTS);
    s->gains++;
    return true;
}

/* Starvation counts only while threads take turns, so among busy threads it needs many switches,
 * and any even schedule will do. */
static bool needs_turns(const ws_shrinker *s) {
    return s->cause.kind == WS_STARVATION && s->preemptions > SHORT_RUN;
}

static ws_choice_source fresh_choices(ws_shrinker *s) {
    if (needs_turns(s)) {
        WS_ASSERT(ws_strategy_select("uniform") == WS_OK);
        return (ws_choice_source){1U << WS_CHOICE_THREAD, s->next_seed++, &s->best.schedule};
    }
    /* Strategies that seldom preempt give schedules that are nearly shrunk already. */
    static const char *const strategies[] = {"pct", "rare", "pct", "portfolio"};
    WS_ASSERT(ws_strategy_select(strategies[s->next_seed % WS_COUNT(strategies)]) == WS_OK);
    /* With threads, most tries keep what is known to set the race up. */
    bool threads_only = s->preemptions && s->next_seed % 3;
    return (ws_choice_source){threads_only ? 1U << WS_CHOICE_THREAD : WS_CHOICES_ALL,
                              s->next_seed++, &s->best.schedule};
}

bool ws_offer_scenario(ws_shrinker *s) {
    ws_scenario *scenario = &s->candidate.scenario;
    ws_cause cause;
    bool fails = has_the_bug(s, scenario, ws_case_choices(&s->best), &cause);
    if (!fails && s->reseeds && s->best.schedule.count)
        fails = has_the_bug(s, scenario, (ws_choice_source){0}, &cause);
    for (uint32_t i = 0; !fails && i < s->reseeds; i++)
        fails = has_the_bug(s, scenario, fresh_choices(s), &cause);
    if (!fails) return false;
    ws_scenario former = s->best.scenario;
    s->best.scenario = *scenario;
    *scenario = former;
    return accept(s, &cause);
}

static uint64_t weight_of(const ws_schedule *schedule) {
    uint64_t weight = (uint64_t)schedule->count << 32;
    for (size_t i = 0; i < schedule->count; i++)
        weight += WS_MIN(schedule->items[i].value, 1U << 16);
    return weight;
}

static bool offer_choices(ws_shrinker *s, ws_choice_source choices) {
    ws_cause cause;
    s->same_scenario = true;
    bool fails = has_the_bug(s, &s->best.scenario, choices, &cause);
    s->same_scenario = false;
    if (!fails) return false;
    bool lighter = preemptions != s->preemptions ? preemptions < s->preemptions
                                                 : weight_of(&made) < weight_of(&s->best.schedule);
    return lighter && accept(s, &cause);
}

bool ws_offer_schedule(ws_shrinker *s) {
    return offer_choices(s, ws_case_choices(&s->candidate));
}

void ws_offer_reseeds(ws_shrinker *s) {
    /* Those that preempt too often end early, so they are cheap. */
    uint32_t tries = (s->preemptions > 2 ? 64 : 8) * s->reseeds;
    uint64_t effort_to_keep = s->effort - s->effort / 4;
    for (uint32_t i = 0; i < tries && s->best.schedule.count > 1 && s->effort > effort_to_keep; i++)
        offer_choices(s, fresh_choices(s));
}

void ws_shrink_until_stuck(ws_shrinker *s, uint32_t reseeds) {
    s->reseeds = reseeds;
    uint64_t gains = 0;
    do {
        gains = s->gains;
        ws_shrink_statements(s);
        ws_shrink_schedule(s);
    } while (s->gains != gains && !ws_shrinker_is_spent(s));
}

/* For small scenarios with the plainest statements, and those of the given one. All are left out if
 * a person wrote it, since the result should then be a part of what they wrote. */
static ws_generator_settings settings_like(const ws_scenario *scenario) {
    const uint64_t plainest =
        1ULL << WS_OP_OUTSIDE | 1ULL << WS_OP_YIELD | 1ULL << WS_OP_WAIT | 1ULL << WS_OP_FIRE;
    ws_generator_settings settings = {.without = UINT64_MAX, .max_tasks = 4};
    for (size_t i = 0; i < scenario->statements.count && !scenario->names[WS_NAME_ACTOR].count; i++)
        settings.without &= ~(plainest | 1ULL << scenario->statements.items[i].op);
    return settings;
}

/* A race in a long generated run is found again in a short one sooner than that run is cut down. */
static bool start_afresh(ws_shrinker *s, const ws_generator_settings *settings) {
    uint64_t events_max = s->events_max;
    bool found = false;
    s->reseeds = 1;
    s->events_max = SHORT_RUN;
    for (int i = 0; i < FRESH_SCENARIOS && !found && settings->without != UINT64_MAX; i++) {
        ws_generate(&s->candidate.scenario, s->next_seed++, settings);
        found = ws_offer_scenario(s);
    }
    s->events_max = found ? SPARE_EVENTS : events_max;
    return found;
}

static void shrink_with_threads(ws_shrinker *s) {
    ws_shrink_until_stuck(s, RESEEDS_WITH_THREADS / 10);
    ws_shrink_until_stuck(s, RESEEDS_WITH_THREADS);
}

/* Some scenarios only reach a race the long way round, and no edit of them leads to the short one.
 */
static void try_other_scenarios(ws_shrinker *s, const ws_generator_settings *settings) {
    ws_case before = {0};
    for (int i = 0; i < FRESH_STARTS && s->preemptions > FEW_PREEMPTIONS && !needs_turns(s); i++) {
        const ws_cause cause = s->cause;
        const uint64_t preemptions_before = s->preemptions;
        ws_case_copy(&before, &s->best);
        s->effort = EFFORT / 8;
        if (!start_afresh(s, settings)) break;
        shrink_with_threads(s);
        if (s->preemptions < preemptions_before) continue;
        ws_case_copy(&s->best, &before);
        s->cause = cause;
        s->preemptions = preemptions_before;
    }
    ws_case_free(&before);
}

/* A bug with traits is known by them, so its example may be in whichever situation is smallest.
 * If that loses the traits, though, it has turned into another bug. */
static void shrink_across_situations(ws_shrinker *s) {
    if (!s->cause.traits || s->cause.situation == WS_SITUATION_ANY) return;
    ws_case before = {0};
    ws_cause cause = s->cause;
    ws_case_copy(&before, &s->best);
    s->first_cause.traits = cause.traits;
    s->any_situation = true;
    ws_shrink_until_stuck(s, s->reseeds);
    if (s->met_plainer_bug) {
        ws_case_copy(&s->best, &before);
        s->cause = cause;
    }
    s->any_situation = s->met_plainer_bug = false;
    ws_case_free(&before);
}

/* Wakes by value are the dull ones, yet they are a trait only if the bug needs them. */
static void prefer_wakes_by_reference(ws_shrinker *s) {
    if (!(s->cause.traits & BY_VALUE)) return;
    ws_cause cause;
    ws_schedule *schedule = &s->candidate.schedule;
    ws_schedule_copy(schedule, &s->best.schedule);
    WS_PUSH(schedule, (ws_decision){WS_CHOICE_WAKE_STYLE, 0, 1});
    ws_schedule_sort(schedule);
    if (has_the_bug(s, &s->best.scenario, ws_case_choices(&s->candidate), &cause) &&
        !(cause.traits & BY_VALUE))
        accept(s, &cause);
}

/* The example then goes back to the dull style, if it can. */
static void drop_wake_style(ws_shrinker *s) {
    ws_cause cause = s->cause;
    s->first_cause.traits = cause.traits | BY_VALUE;
    ws_shrink_schedule(s);
    ws_shrink_early_switches(s);
    s->cause = cause;
}

static void shrink_in_child(void *context, FILE *out) {
    ws_shrinker *s = context;
    ws_diagnosis first;
    ws_choice_source choices = ws_case_choices(&s->best);
    diagnose(s, &s->best.scenario, &choices, &first);
    if (!(first.outcome.kinds & WS_KIND_BIT(s->cause.kind))) return;
    s->cause = s->first_cause = first.causes[s->cause.kind];
    accept(s, &s->first_cause);
    s->task_kinds = first.outcome.kinds & WS_KINDS_BLAMING_TASKS;
    const ws_generator_settings alike = settings_like(&s->best.scenario);
    bool threads = !s->isolated && ws_threads.started > 1;

    prefer_wakes_by_reference(s);
    s->first_cause.traits = s->cause.traits;
    if (needs_turns(s)) {
        s->reseeds = RESEEDS_FOR_TURNS;
        for (uint64_t gains = 0; gains != s->gains; ws_shrink_statements(s)) gains = s->gains;
    }
    /* Those switches cannot be taken out, and each try is a long run. */
    if (needs_turns(s)) s->effort = WS_MIN(s->effort, EFFORT / 30);
    if (threads && !needs_turns(s) && s->events_max > SPARE_EVENTS + 2 * SHORT_RUN)
        start_afresh(s, &alike);
    ws_shrink_schedule(s);
    if (threads) {
        shrink_with_threads(s);
        /* What needs a preemption is a race, whoever sent the wake that it loses. */
        if (s->preemptions && s->cause.kind == WS_LOST_WAKEUP)
            s->cause.situation = WS_SITUATION_ACROSS_THREADS;
        try_other_scenarios(s, &alike);
    } else {
        /* Without threads, the same schedule usually serves an edited scenario. */
        ws_shrink_until_stuck(s, 0);
        ws_shrink_until_stuck(s, RESEEDS);
    }
    s->effort += EFFORT / 10;
    prefer_wakes_by_reference(s);
    shrink_across_situations(s);
    drop_wake_style(s);
    ws_cause_generalise(&s->cause);

    ws_trace trace = {0};
    ws_scenario_renumber(&s->best.scenario);
    ws_trace_begin(&trace, &s->best);
    fwrite(&s->cause, sizeof s->cause, 1, out);
    ws_trace_print(out, &trace);
}

bool ws_shrink(ws_case *run, ws_cause *cause) {
    ws_shrinker shrinker = {
        .best = *run, .cause = *cause, .effort = EFFORT, .events_max = UINT64_MAX};
    char *bytes = NULL;
    size_t size = 0;
    if (ws_isolate_output(shrink_in_child, &shrinker, &bytes, &size) != 0) {
        free(bytes);
        shrinker.isolated = true;
        if (ws_isolate_output(shrink_in_child, &shrinker, &bytes, &size) != 0) size = 0;
    }
    ws_trace trace = {0};
    if (size > sizeof *cause) {
        memcpy(cause, bytes, sizeof *cause);
        if (ws_trace_parse(&trace, bytes + sizeof *cause, size - sizeof *cause, "shrunk") != WS_OK)
            ws_die("%s", ws_error_message());
        ws_case_copy(run, &trace.run);
    }
    ws_trace_free(&trace);
    free(bytes);
    return size > sizeof *cause;
}

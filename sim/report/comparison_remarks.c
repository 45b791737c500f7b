/* What a comparison's numbers mean for one executor, in plain words. */
#include "report/comparison.h"

#include "report/finding.h"

#include <stdlib.h>

static const char *const gists[WS_KINDS] = {
    [WS_LOST_WAKEUP] = "it does not poll a task that was woken, so that task hangs",
    [WS_STARVATION] = "it polls some tasks again and again while others wait their turn",
    [WS_MISSING_DROP] = "it does not drop a task that has ended, so its destructors do not run",
    [WS_BUSY_SPIN] = "it keeps polling tasks that nobody woke, where it should sleep",
    [WS_DOUBLE_DROP] = "it drops a task twice",
    [WS_POLL_AFTER_READY] = "it polls a task that has finished",
    [WS_POLL_AFTER_DROP] = "it polls a task that it has dropped",
    [WS_DROP_DURING_POLL] = "it drops a task in the middle of a poll",
    [WS_OVERLAPPING_POLL] = "it polls a task that is being polled already",
    [WS_WRONG_THREAD] = "it takes a task off the thread that it promised to keep it on",
    [WS_EARLY_DROP] = "it drops a task that could still have gone on",
    [WS_TIMER_MISSED] = "it leaves a timer unfired when it is overdue",
    [WS_TIMER_EARLY] = "it fires a timer too soon",
    [WS_DEADLOCK] = "every thread is blocked for good",
    [WS_HANG] = "it runs on for ever without doing anything",
    [WS_CRASH] = "it crashes, or fails an assertion",
    [WS_USE_AFTER_FREE] = "it uses memory that it has freed",
    [WS_DATA_RACE] = "two threads touch the same memory with nothing to order them",
    [WS_LEAK] = "it loses memory",
    [WS_NONDETERMINISM] = "it depends on something outside the simulation",
    [WS_SILENT_PENDING] = "a task pends with no wake arranged, which is the scenario's fault",
    [WS_HOG] = "a task holds its thread while others wait, which is the scenario's fault",
    [WS_LOCK_ACROSS_AWAIT] = "a task pends with a lock held, which is the scenario's fault"};

static void remark(json_t *remarks, const char *topic, char *text) {
    json_array_append_new(remarks,
                          json_pack("{ss so}", "topic", topic, "text", ws_json_text(text)));
    free(text);
}

static double mean_wait(const ws_waiting *waiting) {
    return (double)waiting->delay_polls / (double)waiting->wakes;
}

/* The task whose waits have grown the most, if they have at least doubled. */
static void remark_on_victim(json_t *remarks, const ws_comparison *c, size_t trial,
                             const ws_standing *standings) {
    const ws_group *worst_group = NULL;
    uint32_t worst_actor = 0;
    double worst_growth = 2;
    for (size_t i = 0; i < c->suite->groups.count; i++) {
        const ws_group *group = &c->suite->groups.items[i];
        for (uint32_t actor = 0; actor < group->scenario.actors.count; actor++) {
            const ws_waiting *own = &c->trials[trial].actors[group->first_actor + actor];
            const ws_waiting *first = &c->trials[0].actors[group->first_actor + actor];
            if (!own->wakes || !first->wakes || standings[i].let_down) continue;
            double growth = (mean_wait(own) + 1) / (mean_wait(first) + 1);
            if (growth < worst_growth) continue;
            worst_growth = growth;
            worst_group = group;
            worst_actor = actor;
        }
    }
    if (!worst_group) return;
    ws_name_scratch scratch;
    size_t at = worst_group->first_actor + worst_actor;
    remark(
        remarks, "hurts",
        ws_format("task %s in %s, which waits %s polls on average, against %s under %s.",
                  ws_scenario_name(&worst_group->scenario, WS_NAME_ACTOR, worst_actor, &scratch),
                  worst_group->name,
                  ws_metric_word(WS_METRIC_DELAY_P99, mean_wait(&c->trials[trial].actors[at])).text,
                  ws_metric_word(WS_METRIC_DELAY_P99, mean_wait(&c->trials[0].actors[at])).text,
                  c->trials[0].label));
}

/* If they are more than one poll in twenty. */
static void remark_on_waste(json_t *remarks, const ws_trial_totals *totals) {
    uint64_t wasted = totals->wasted_polls;
    if (wasted > totals->polls / 20)
        remark(remarks, "wastes",
               ws_format("%.0f%% of its polls, on tasks that no wake had asked it to poll.",
                         100 * (double)wasted / (double)totals->polls));
}

json_t *ws_remarks_json(const ws_comparison *c, size_t trial, const ws_standing *standings) {
    const ws_trial_totals *totals = c->trials[trial].totals;
    uint64_t skipped = standings[c->suite->groups.count].fates[WS_SKIPPED];
    json_t *remarks = json_array();
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        if (totals->found[kind])
            remark(remarks, ws_kind_names[kind], ws_format("%s.", gists[kind]));
    remark_on_waste(remarks, totals);
    remark_on_victim(remarks, c, trial, standings);
    if (skipped)
        remark(remarks, "skipped",
               ws_format("%s run%s: %s.", ws_count_word(skipped).text, ws_plural(skipped),
                         totals->reason));
    return remarks;
}

/* A process holds one plug-in, so the shrinker asks a server for each executor. */
#include "campaign/divergence.h"

#include "campaign/process.h"
#include "campaign/shrinker.h"
#include "scenario/edit.h"
#include "scenario/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    STARTS_SHRUNK = 6,
    STARTS_TRIED = 64,
    YIELDS_FOR_ENDLESS = 1024,
    RUN_SIZE = 20000, /* An edit can make a task spawn itself, and such a run should end soon. */
    DECISIONS_MAX = 1 << 20,
    /* In polls, for each start. */
    EFFORT = 3000000,
    ASKING_COST = 1000,
    FAILURE_COST = 10000
};

typedef struct {
    ws_choice_source choices;
    size_t statement_count, decision_count;
    ws_sample answer;
    ws_decision decisions[DECISIONS_MAX]; /* Those to follow, and then those that were made. */
    ws_statement statements[WS_STATEMENTS_MAX];
} mailbox;

typedef struct {
    const ws_target *target;
    int ends[2]; /* The asker's, and the server's. */
    pid_t child;
} server;

static mailbox *box;
static server servers[2];

static bool send_byte(int end) {
    return TEMP_FAILURE_RETRY(send(end, "", 1, MSG_NOSIGNAL)) == 1;
}

static bool await_byte(int end) {
    char byte = 0;
    return TEMP_FAILURE_RETRY(read(end, &byte, 1)) == 1;
}

static void post_decision(void *context, ws_decision decision, uint32_t options) {
    (void)context, (void)options;
    if (decision.value && box->decision_count < DECISIONS_MAX)
        box->decisions[box->decision_count++] = decision;
}

static void take_decisions(ws_schedule *schedule) {
    ws_schedule_copy(schedule, &(ws_schedule){box->decisions, box->decision_count, 0});
    ws_schedule_sort(schedule);
}

static void answer_all(void *context) {
    static ws_delays unused;
    static ws_case asked;
    const server *s = context;
    ws_choices_listen(post_decision, NULL);
    while (await_byte(s->ends[1])) {
        ws_scenario_clear(&asked.scenario);
        for (size_t i = 0; i < box->statement_count; i++)
            WS_PUSH(&asked.scenario.statements, box->statements[i]);
        ws_scenario_must_link(&asked.scenario);
        take_decisions(&asked.schedule);
        box->decision_count = 0;
        box->choices.schedule = &asked.schedule;
        ws_measure(&asked.scenario, &box->choices, &box->answer, &unused, NULL);
        send_byte(s->ends[1]);
    }
}

static void serve(void *context) {
    const server *s = context;
    ws_run_size = WS_MIN(ws_run_size, RUN_SIZE);
    if (ws_target_load(s->target) != WS_OK) return;
    while (ws_isolate(answer_all, context) != 0) send_byte(s->ends[1]);
}

static ws_sample ask(ws_shrinker *shrinker, const server *s) {
    box->answer = ws_sample_of_nothing(WS_SKIPPED);
    if (send_byte(s->ends[0])) await_byte(s->ends[0]);
    uint64_t cost = box->answer.fate == WS_FINISHED ? ASKING_COST : FAILURE_COST;
    shrinker->effort -= WS_MIN(shrinker->effort, cost + box->answer.polls);
    return box->answer;
}

/* The second executor follows the decisions that were made for the first. */
static bool orders_differ(ws_shrinker *shrinker, const ws_scenario *scenario,
                          const ws_choice_source *choices, ws_schedule *made) {
    box->statement_count = scenario->statements.count;
    memcpy(box->statements, scenario->statements.items,
           box->statement_count * sizeof(ws_statement));
    box->choices = *choices;
    box->decision_count = 0;
    for (size_t i = 0; choices->schedule && i < choices->schedule->count; i++)
        post_decision(NULL, choices->schedule->items[i], 0);
    ws_sample first = ask(shrinker, &servers[0]);
    take_decisions(made);
    box->choices = (ws_choice_source){0};
    box->decision_count = 0;
    for (size_t i = 0; i < made->count; i++) post_decision(NULL, made->items[i], 0);
    ws_sample second = ask(shrinker, &servers[1]);
    return first.fate != WS_SKIPPED && second.fate != WS_SKIPPED && first.order != second.order;
}

static uint64_t size_of(const ws_case *run) {
    uint64_t counts = 0;
    for (size_t i = 0; i < run->scenario.statements.count; i++)
        counts += WS_MIN(run->scenario.statements.items[i].amount, 64);
    return (run->scenario.statements.count << 32) + (run->schedule.count << 16) + counts;
}

typedef struct {
    uint64_t run;
    uint64_t polls;
} start;

/* The shortest runs that differed, shortest first. Returns how many. */
static size_t choose_starts(const ws_trial *pair, const ws_suite *suite, start *starts) {
    size_t count = 0;
    for (uint64_t run = 0; run < ws_suite_size(suite); run++) {
        const ws_sample *a = &pair[0].samples[run];
        const ws_sample *b = &pair[1].samples[run];
        if (a->order == b->order || a->fate == WS_SKIPPED || b->fate == WS_SKIPPED) continue;
        start fresh = {run, (uint64_t)a->polls + b->polls};
        size_t at = count;
        for (; at > 0 && fresh.polls < starts[at - 1].polls; at--) starts[at] = starts[at - 1];
        starts[at] = fresh;
        count += count < STARTS_TRIED;
    }
    return count;
}

/* A count says how many turns it takes, where an endless statement would run on past that. */
static void bound_yields(ws_shrinker *shrinker) {
    for (size_t i = 0; i < shrinker->best.scenario.statements.count; i++) {
        if (shrinker->best.scenario.statements.items[i].op != WS_OP_YIELD_UNTIL) continue;
        ws_scenario_copy(&shrinker->candidate.scenario, &shrinker->best.scenario);
        shrinker->candidate.scenario.statements.items[i] =
            (ws_statement){.op = WS_OP_YIELD, .amount = YIELDS_FOR_ENDLESS};
        ws_scenario_must_link(&shrinker->candidate.scenario);
        ws_offer_scenario(shrinker);
    }
}

static bool shrink_from(const ws_suite_run *run, ws_case *smallest) {
    ws_shrinker shrinker = {.judge = orders_differ, .effort = EFFORT};
    ws_scenario_copy(&shrinker.best.scenario, run->scenario);
    bool differs = orders_differ(&shrinker, run->scenario, &run->choices, &shrinker.best.schedule);
    if (differs) {
        ws_shrink_until_stuck(&shrinker, 0);
        bound_yields(&shrinker);
        ws_shrink_until_stuck(&shrinker, 1);
        ws_scenario_renumber(&shrinker.best.scenario);
        if (!smallest->scenario.statements.count || size_of(&shrinker.best) < size_of(smallest))
            ws_case_copy(smallest, &shrinker.best);
    }
    ws_case_free(&shrinker.best);
    ws_case_free(&shrinker.candidate);
    return differs;
}

bool ws_find_divergence(const ws_trial pair[2], const ws_suite *suite, ws_case *smallest) {
    start starts[STARTS_TRIED + 1];
    size_t count = choose_starts(pair, suite, starts);
    if (!count) return false;
    box = ws_map(sizeof *box, true);
    for (size_t i = 0; i < WS_COUNT(servers); i++) {
        server *s = &servers[i];
        s->target = &pair[i].target;
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, s->ends) != 0)
            ws_die("cannot connect two processes: %s", strerror(errno));
        s->child = ws_start_child(serve, s);
        close(s->ends[1]);
    }
    size_t shrunk = 0;
    for (size_t i = 0; i < count && shrunk < STARTS_SHRUNK; i++) {
        ws_suite_run run = ws_suite_run_at(suite, starts[i].run);
        shrunk += shrink_from(&run, smallest);
    }
    for (size_t i = 0; i < WS_COUNT(servers); i++) {
        int status = 0;
        shutdown(servers[i].ends[0], SHUT_WR);
        ws_child_has_ended(servers[i].child, true, &status);
        close(servers[i].ends[0]);
    }
    ws_unmap(box, sizeof *box);
    return shrunk > 0;
}

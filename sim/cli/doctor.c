#include "cli/commands.h"
#include "cli/target_flags.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/text.h"
#include "scenario/loop.h"
#include "scenario/scene.h"
#include "world/image.h"

#include <stdlib.h>

enum { TRIAL_RUNS = 5000 };

typedef struct {
    const char *name;
    bool present;
    const char *without;
} hook;

static json_t *hooks_json(const hook *hooks, size_t count, json_t *advice) {
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++) {
        if (hooks[i].present)
            json_array_append_new(names, json_string(hooks[i].name));
        else if (hooks[i].without)
            json_array_append_new(advice, json_string(hooks[i].without));
    }
    return names;
}

static json_t *loop_hooks_json(const ws_loop *table, json_t *advice) {
    const hook hooks[] = {
        {"post", table->post, NULL},
        {"sources", table->source_new, NULL},
        {"timers", table->timer_new, "Without timers, the simulator's clock wakes sleeping tasks."},
        {"run", table->run, NULL},
        {"turn", table->turn, NULL},
        {"run_until_stopped", table->run_until_stopped,
         table->run || table->turn
             ? "Without run_until_stopped, the loop is never seen to block."
             : "With no hook to run it, the loop's own threads must do the calling back."},
    };
    return hooks_json(hooks, WS_COUNT(hooks), advice);
}

static json_t *executor_hooks_json(const ws_executor *table, json_t *advice) {
    const hook hooks[] = {
        {"spawn", table->spawn, "Without spawn, only roots run."},
        {"cancel", table->cancel, "Without cancel, a cancelled task is woken and returns ready."},
        {"release", table->release, NULL},
        {"run", table->run,
         table->block_on
             ? "Without run, the host supplies a root for block_on."
             : "Without run and block_on, the executor's own threads must do the polling."},
        {"block_on", table->block_on, "Without block_on, a root is spawned like any task."},
        {"wake_after", table->wake_after,
         "Without wake_after, the simulator's clock wakes sleeping tasks."},
        {"shutdown", table->shutdown, "Without shutdown, that statement does nothing."},
    };
    return hooks_json(hooks, WS_COUNT(hooks), advice);
}

static void add_declarations(json_t *report) {
    static const char *const fairness[] = {"eventual", "round robin", "none"};
    const ws_executor *table = &ws_stage.executor;
    const ws_image_facts *image = ws_image();
    json_t *advice = json_array();
    json_t *flags = json_array();
    json_t *unmodelled = json_array();
    json_t *hooks = ws_stage_loop() ? loop_hooks_json(ws_stage_loop(), advice)
                                    : executor_hooks_json(table, advice);
    for (size_t bit = 0; bit < WS_COUNT(ws_flag_names); bit++)
        if ((table->flags >> bit) & 1)
            json_array_append_new(flags, json_string(ws_flag_names[bit]));
    for (size_t i = 0; i < image->unmodelled_count; i++)
        json_array_append_new(unmodelled, ws_json_text(image->unmodelled[i]));
    if (!image->instrumented_atomics && !image->instrumented_accesses)
        json_array_append_new(
            advice, json_string("Build it with 'wakesim build' to have races and use after free "
                                "checked, and threads switched at every atomic."));
    if (image->unmodelled_count)
        json_array_append_new(advice, json_string("A run that reaches an unmodelled call is cut "
                                                  "short, and the result is inconclusive."));
    json_object_update_new(report,
                           json_pack("{so so so ss sb so so}", "name", ws_json_text(table->name),
                                     "hooks", hooks, "flags", flags, "fairness",
                                     fairness[table->fairness], "instrumented",
                                     image->instrumented_atomics || image->instrumented_accesses,
                                     "unmodelled", unmodelled, "advice", advice));
}

static void print_report(const json_t *report) {
    const json_t *advice = json_object_get(report, "advice");
    json_t *tested = json_array();
    json_t *found = json_array();
    const char *kind = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(report, "chances"), kind,
                        value) if (json_integer_value(value))
        json_array_append_new(tested, json_string(kind));
    for (size_t i = 0; (value = json_array_get(json_object_get(report, "findings"), i)); i++)
        json_array_append(found, json_object_get(value, "kind"));

    ws_print_styled(stdout, WS_BOLD, "%s\n", ws_text_field(report, "executor"));
    ws_print_field(stdout, "hooks", json_object_get(report, "hooks"));
    ws_print_field(stdout, "flags", json_object_get(report, "flags"));
    ws_print_field(stdout, "fairness", json_object_get(report, "fairness"));
    ws_print_field(stdout, "threads", json_object_get(report, "threads"));
    ws_print_field(stdout, "unmodelled", json_object_get(report, "unmodelled"));
    ws_print_field(stdout, "tested", tested);
    ws_print_field(stdout, "untested", json_object_get(report, "untested"));
    ws_print_field(stdout, "found", found);
    if (json_object_get(report, "doubt"))
        ws_print_field(stdout, "doubt", json_object_get(report, "doubt"));
    putchar('\n');
    for (size_t i = 0; i < json_array_size(advice); i++)
        ws_print_wrapped(stdout, 0, json_string_value(json_array_get(advice, i)));
    if (json_array_size(found)) puts("'wakesim check' explains what was found.");
    json_decref(tested);
    json_decref(found);
}

static ws_exit examine(const ws_invocation *invocation) {
    ws_status status = ws_cli_load(invocation);
    if (status != WS_OK) return ws_complain(status);
    ws_campaign trial = {.workload = {.first_seed = 1, .runs = TRIAL_RUNS},
                         .time_ns = 2 * WS_SECOND,
                         .kinds = WS_KINDS_ALL};
    ws_campaign_result result = {0};
    ws_campaign_run(&trial, &result);
    json_t *report = ws_campaign_json(&trial, &result);
    add_declarations(report);
    if (ws_cli_json)
        ws_print_json(report);
    else
        print_report(report);
    /* Its job is to say what can be tested, so what the trial finds is for `check` to fail on. */
    bool controlled =
        !json_object_get(report, "doubt") && !ws_bugs_have(&result.bugs, WS_NONDETERMINISM);
    json_decref(report);
    ws_bugs_free(&result.bugs);
    return controlled ? WS_EXIT_CLEAN : WS_EXIT_INCONCLUSIVE;
}

const ws_command ws_command_doctor = {
    .name = "doctor",
    .operands = "EXECUTOR",
    .summary = "Say what can be controlled and tested in an executor.",
    .details =
        "It reads the plug-in's table and imports, and tries a few thousand runs. It exits 3 if\n"
        "the executor cannot be controlled, and otherwise 0.\n\n"
        "  wakesim doctor ./mine.so",
    .operands_min = 1,
    .operands_max = 1,
    .flags = {ws_target_flags},
    .run = examine};

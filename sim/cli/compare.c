/* This process loads no executor. Each is loaded in a child, which hands back JSON. */
#include "campaign/divergence.h"
#include "campaign/process.h"
#include "cli/commands.h"
#include "cli/compare_flags.h"
#include "report/divergence.h"
#include "report/finding.h"
#include "report/page.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

typedef json_t *errand(const ws_trial *trial, const ws_case *run);

typedef struct {
    errand *work;
    const ws_trial *trial;
    const ws_case *run;
} visit;

static void visit_in_child(void *context, FILE *out) {
    const visit *v = context;
    json_t *result = ws_target_load(&v->trial->target) == WS_OK
                         ? v->work(v->trial, v->run)
                         : json_pack("{so}", "error", ws_json_text(ws_error_message()));
    json_dumpf(result, out, JSON_COMPACT);
}

/* Does the work with the trial's target loaded, and appends its result. */
static ws_status with_target(errand *work, const ws_trial *trial, const ws_case *run,
                             json_t *results) {
    char *text = NULL;
    size_t size = 0;
    int status = ws_isolate_output(visit_in_child, &(visit){work, trial, run}, &text, &size);
    json_t *result = json_loadb(text, size, 0, NULL);
    free(text);
    json_array_append_new(results, result);
    if (status != 0)
        return ws_error(WS_ERR_INPUT, "%s: the process that loaded it %s", trial->label,
                        ws_death_word(status).text);
    const char *error = ws_text_field(result, "error");
    return *error ? ws_error(WS_ERR_INPUT, "%s", error) : WS_OK;
}

static json_t *only_load(const ws_trial *trial, const ws_case *run) {
    (void)trial, (void)run;
    return json_object();
}

/* Traces are named after the executor's file, so namesakes from other folders each get a folder. */
static char *trace_folder(const ws_trial *trial) {
    const ws_trial *trials = ws_cli_compare.trials.items;
    for (const ws_trial *other = trials; other != trials + ws_cli_compare.trials.count; other++) {
        const char *a = basename(trial->target.name);
        if (strcmp(trial->target.name, other->target.name) != 0 &&
            strncmp(a, basename(other->target.name), strcspn(a, ".")) == 0)
            return ws_format("%s/%td", ws_cli_compare.out, trial - trials + 1);
    }
    return ws_copy_text(ws_cli_compare.out);
}

static json_t *measure(const ws_trial *trial, const ws_case *run) {
    (void)run;
    ws_bug_list list = {.out = trace_folder(trial)};
    ws_trial_run(trial, &ws_cli_compare.suite, ws_cli_compare.jobs);
    ws_trial_find_bugs(trial, &ws_cli_compare.suite, &list);
    json_t *findings = json_array();
    for (size_t i = 0; i < list.bugs.count; i++) {
        json_t *finding = ws_bug_json(&list.bugs.items[i]);
        if (ws_cli_compare.html_path)
            json_object_set_new(finding, "timeline", ws_bug_timeline_json(&list.bugs.items[i]));
        json_array_append_new(findings, finding);
    }
    json_t *executor = ws_target_json();
    json_object_set_new(executor, "findings", findings);
    if (list.save_error) json_object_set_new(executor, "save_error", ws_json_text(list.save_error));
    return executor;
}

static json_t *draw(const ws_trial *trial, const ws_case *run) {
    (void)trial;
    ws_choice_source choices = ws_case_choices(run);
    ws_recording recording = {0};
    ws_record(&recording, &run->scenario, &choices, 0);
    ws_story story;
    ws_story_open(&story, &run->scenario, &recording, false);
    return ws_divergence_side_json(&story);
}

/* The two timelines of the divergence, if there is one, become the page's first. */
static ws_status add_divergence(json_t *comparison, json_t *timelines) {
    const ws_trial *pair = ws_cli_compare.trials.items;
    if (ws_cli_compare.trials.count != 2 || ws_cli_compare.programs) return WS_OK;
    json_object_set_new(comparison, "divergence", json_null());
    ws_case smallest = {0};
    if (!ws_find_divergence(pair, &ws_cli_compare.suite, &smallest)) return WS_OK;
    json_t *sides = json_array();
    ws_status status = WS_OK;
    for (size_t side = 0; side < 2 && status == WS_OK; side++) {
        status = with_target(draw, &pair[side], &smallest, sides);
        json_array_append(timelines, json_object_get(json_array_get(sides, side), "timeline"));
    }
    if (status == WS_OK)
        json_object_set_new(comparison, "divergence",
                            ws_divergence_json(json_array_get(sides, 0), json_array_get(sides, 1)));
    json_decref(sides);
    ws_case_free(&smallest);
    return status;
}

/* Moves each finding's timeline to the list, and leaves its number behind. */
static void gather_timelines(const json_t *executors, json_t *timelines) {
    for (size_t i = 0; i < json_array_size(executors); i++) {
        const json_t *findings = json_object_get(json_array_get(executors, i), "findings");
        for (size_t f = 0; f < json_array_size(findings); f++) {
            json_t *finding = json_array_get(findings, f);
            json_int_t number = (json_int_t)json_array_size(timelines);
            if (json_array_append(timelines, json_object_get(finding, "timeline")) == 0)
                json_object_set_new(finding, "timeline", json_integer(number));
        }
    }
}

static ws_status report(json_t *comparison, json_t *timelines) {
    gather_timelines(json_object_get(comparison, "executors"), timelines);
    if (ws_cli_json)
        ws_print_json(comparison);
    else
        (ws_cli_compare.markdown ? ws_print_comparison_markdown : ws_print_comparison)(stdout,
                                                                                       comparison);
    if (!ws_cli_compare.html_path) return WS_OK;
    char *footnote = ws_comparison_footnote(comparison);
    json_object_set_new(comparison, "footnote", json_string(footnote));
    json_object_set_new(comparison, "tables", ws_comparison_tables(comparison));
    free(footnote);
    return ws_page_save(ws_cli_compare.html_path, comparison, timelines);
}

static ws_status check_traces_saved(const json_t *executors) {
    for (size_t i = 0; i < json_array_size(executors); i++) {
        const char *error = ws_text_field(json_array_get(executors, i), "save_error");
        if (*error) return ws_error(WS_ERR_INPUT, "%s", error);
    }
    return WS_OK;
}

static ws_exit exit_for(const json_t *thresholds) {
    ws_exit worst = WS_EXIT_CLEAN;
    for (size_t i = 0; i < json_array_size(thresholds); i++) {
        const char *status = ws_text_field(json_array_get(thresholds, i), "status");
        if (strcmp(status, "broken") == 0) return WS_EXIT_FINDINGS;
        if (strcmp(status, "kept") != 0) worst = WS_EXIT_INCONCLUSIVE;
    }
    return worst;
}

/* All are loaded first, so that a mistake in the last is refused at once. */
static ws_status run_trials(json_t *executors) {
    for (size_t i = 0; i < ws_cli_compare.trials.count; i++)
        WS_TRY(with_target(only_load, &ws_cli_compare.trials.items[i], NULL, executors));
    json_array_clear(executors);
    for (size_t i = 0; i < ws_cli_compare.trials.count; i++) {
        ws_trial_open(&ws_cli_compare.trials.items[i], &ws_cli_compare.suite);
        WS_TRY(with_target(measure, &ws_cli_compare.trials.items[i], NULL, executors));
    }
    return WS_OK;
}

static ws_exit compare(const ws_invocation *invocation) {
    json_t *executors = json_array();
    ws_status status = ws_cli_read_comparison(invocation);
    if (status == WS_OK) status = run_trials(executors);
    if (status != WS_OK) {
        json_decref(executors);
        return ws_complain(status);
    }
    json_t *timelines = json_array();
    json_t *comparison =
        ws_comparison_json(&(ws_comparison){&ws_cli_compare.suite, ws_cli_compare.trials.items,
                                            ws_cli_compare.trials.count, ws_cli_compare.thresholds},
                           executors);
    status = add_divergence(comparison, timelines);
    if (status == WS_OK) status = report(comparison, timelines);
    if (status == WS_OK) status = check_traces_saved(executors);
    ws_exit exit_status = exit_for(json_object_get(comparison, "thresholds"));
    json_decref(comparison);
    json_decref(timelines);
    return status == WS_OK ? exit_status : ws_complain(status);
}

const ws_command ws_command_compare = {
    .name = "compare",
    .operands = "EXECUTOR[:name=value]... [SCENARIO.wks...]",
    .summary = "Run the same scenarios on several executors, and show what each costs.",
    .details =
        "By default the scenarios are those of every workload: fan-out, pipeline, ping-pong,\n"
        "timer-storm, cancel-storm, hog and generated. For two executors, it also finds the\n"
        "smallest scenario on which they order tasks differently. It exits 0 unless a threshold\n"
        "is not kept. The metrics are findings, delay-median, delay-p99, delay-worst, the same\n"
        "three as delay-time-*, wasted-polls, spin-time, fairness, cancel-to-drop,\n"
        "completion-time and peak-memory.\n\n"
        "  wakesim compare fifo front-requeue shared-flag busy-poll\n"
        "  wakesim compare lifo-slot:cap=3 lifo-slot:cap=0 --workload ping-pong --html lifo.html\n"
        "  wakesim compare ./old.so ./new.so --threshold delay-p99=10% --markdown",
    .operands_min = 2,
    .operands_max = SIZE_MAX,
    .passes_on = true,
    .flags = {ws_compare_flags, ws_generator_flags, ws_target_flags},
    .run = compare};

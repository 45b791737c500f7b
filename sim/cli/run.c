#include "campaign/trace.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "core/file.h"
#include "core/words.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/text.h"
#include "scenario/print.h"

#include <stdlib.h>
#include <string.h>

static bool seeded, say_only;
static const char *save_path;

static ws_status read_seed(const char *text, void *target) {
    seeded = true;
    return ws_read_number(text, target);
}

static ws_status read_ignored(const char *text, void *ignore_races) {
    *(bool *)ignore_races = true;
    if (!strcmp(text, ws_kind_names[WS_DATA_RACE])) return WS_OK;
    return ws_error(WS_ERR_INPUT, "a run shows all its findings, and can ignore only 'data-race'");
}

static const ws_flag flags[] = {
    {"seed", "S", "The seed of the schedule, and of the scenario if none is given.", read_seed,
     &ws_cli_workload.first_seed, 0},
    {"strategy", "NAME", "The one that the seed's campaign was given.", ws_read_strategy, NULL, 0},
    {"ignore", "data-race", "If the seed's campaign did.", read_ignored,
     &ws_cli_target.ignore_races, 0},
    {"say", NULL, "Print only what is said, a line each.", ws_read_switch, &say_only, 0},
    {"save", "FILE", "Save the run as a trace.", ws_read_text, (void *)&save_path, 0},
    {0}};

static json_t *what_was_said(const ws_story *story) {
    json_t *said = json_array();
    for (size_t i = 0; i < story->recording->entries.count; i++) {
        const ws_event *event = &story->recording->entries.items[i].event;
        if (event->kind != WS_EVENT_SAY) continue;
        ws_buffer text;
        ws_story_tell_said(ws_buffer_open(&text), story, event);
        json_array_append_new(said, ws_json_from_buffer(&text));
    }
    return said;
}

/* A fingerprint, and the sizes that go with it, come from shrinking. */
static void identify(json_t *finding, const ws_story *story, ws_choice_source choices,
                     ws_kind kind) {
    static const char *const keys[] = {"fingerprint", "seed", "tasks", "statements", "needs"};
    ws_bug_list list = {0};
    ws_failure failure = {story->scenario, choices, story->recording->ending.diagnosis.causes[kind],
                          NULL};
    if (ws_bugs_admit(&list, &failure) != WS_NONE) {
        json_t *shrunk = ws_bug_json(&list.bugs.items[0]);
        for (size_t i = 0; i < WS_COUNT(keys); i++)
            json_object_set(finding, keys[i], json_object_get(shrunk, keys[i]));
        json_decref(shrunk);
    }
    json_object_set_new(finding, "count", json_integer(1));
    ws_bugs_free(&list);
}

static ws_status save(const ws_story *story, const json_t *findings) {
    const ws_outcome *outcome = ws_recorded_outcome(story->recording);
    ws_trace trace = {.has_finding = outcome->kinds != 0, .hash = outcome->hash};
    if (trace.has_finding) {
        trace.kind = (ws_kind)__builtin_ctz(outcome->kinds);
        /* It has none if it was a hang that did not come again. */
        (void)ws_parse_hex(ws_text_field(json_array_get(findings, 0), "fingerprint"),
                           &trace.fingerprint);
    }
    ws_trace_begin(&trace, &(ws_case){*story->scenario, story->recording->schedule});
    ws_status status = ws_trace_save(&trace, save_path);
    ws_trace_free(&trace);
    return status;
}

static void print_run(const ws_story *story, json_t *summary, bool generated) {
    json_t *said = say_only || ws_cli_json ? what_was_said(story) : NULL;
    if (ws_cli_json) {
        json_object_set(summary, "said", said);
        ws_print_json(summary);
    } else if (say_only) {
        for (size_t i = 0; i < json_array_size(said); i++)
            puts(json_string_value(json_array_get(said, i)));
    } else {
        ws_print_run(stdout, story, summary, generated);
    }
    json_decref(said);
}

static ws_exit run_once(const ws_invocation *invocation) {
    bool generated = invocation->operands.count == 1;
    ws_status status = ws_cli_load(invocation);
    if (status != WS_OK) return ws_complain(status);

    ws_scenario scratch = {0};
    const char *path = NULL;
    uint64_t seed = ws_cli_workload.first_seed;
    const ws_scenario *scenario = ws_workload_scenario(&ws_cli_workload, seed, &scratch, &path);
    ws_choice_source choices = {seeded ? WS_CHOICES_ALL : 0, seed, NULL};
    ws_recording recording = {0};
    ws_record(&recording, scenario, &choices, 0);
    ws_story story;
    ws_story_open(&story, scenario, &recording, !generated);
    json_t *summary = ws_run_json(&story);
    if (seeded || generated)
        json_object_update_new(summary, json_pack("{so si}", "seed", ws_json_seed(seed),
                                                  "generator", WS_GENERATOR_VERSION));
    json_t *findings = json_object_get(summary, "findings");
    uint32_t kinds = ws_cli_json || save_path ? ws_recorded_outcome(&recording)->kinds : 0;
    for (size_t i = 0; kinds; i++, kinds &= kinds - 1)
        identify(json_array_get(findings, i), &story, choices, (ws_kind)__builtin_ctz(kinds));
    if (save_path) status = save(&story, findings);
    for (size_t i = 0; i < json_array_size(findings); i++)
        json_object_set_new(json_array_get(findings, i), "trace",
                            ws_json_text(status == WS_OK ? save_path : NULL));
    print_run(&story, summary, generated);

    ws_exit exit_status = status == WS_OK ? ws_summary_exit(summary) : ws_complain(status);
    json_decref(summary);
    ws_story_close(&story);
    ws_recording_free(&recording);
    ws_scenario_free(&scratch);
    return exit_status;
}

const ws_command ws_command_run = {
    .name = "run",
    .operands = "EXECUTOR [SCENARIO]",
    .summary = "Do one run, and tell it step by step.",
    .details =
        "With no seed the schedule is the dull one: one outside step at each idle point. With\n"
        "a finding's seed, and the campaign's scenario and generator flags, it shows that\n"
        "finding again, unshrunk.\n\n"
        "  wakesim run shared-flag corpus/scenarios/gate.wks\n"
        "  wakesim run fifo --seed 1187",
    .operands_min = 1,
    .operands_max = 2,
    .flags = {flags, ws_generator_flags, ws_target_flags},
    .run = run_once};

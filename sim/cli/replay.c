#include "campaign/replay.h"
#include "campaign/process.h"
#include "cli/commands.h"
#include "cli/debugger.h"
#include "cli/target_flags.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char *executor;
static ws_replay_settings settings;
static uint64_t break_at;

static const ws_flag flags[] = {
    {"executor", "E", "Run it on this executor, with those of its options that it reads.",
     ws_read_text, (void *)&executor, 0},
    {"runs", "N", "Schedules to try if the saved one passes. Default: 20000, 200000 with threads.",
     ws_read_count, &settings.schedules, 0},
    {"exact", NULL, "Try no others, and exit 1 only if the run is the very same.", ws_read_switch,
     &settings.exact, 0},
    {"break-at", "EVENT", "Stop under gdb at the event of this number, or at the 'end'.",
     ws_read_event, &break_at, 0},
    {0}};

static json_t *findings_of(const char *path, const ws_trace *trace, const ws_replay_result *result,
                           const json_t *first_run) {
    json_t *findings = json_copy(json_object_get(first_run, "findings"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        json_object_set_new(finding, "trace", ws_json_text(path));
        if (trace->has_finding &&
            !strcmp(ws_text_field(finding, "kind"), ws_kind_names[trace->kind]))
            json_object_set_new(finding, "fingerprint",
                                json_string(ws_hex_word(trace->fingerprint).text));
    }
    for (size_t i = 0; i < result->search.bugs.bugs.count; i++) {
        const ws_bug *bug = &result->search.bugs.bugs.items[i];
        if (!(ws_recorded_outcome(&result->recording)->kinds & WS_KIND_BIT(bug->cause.kind)))
            json_array_append_new(findings, ws_bug_json(bug));
    }
    return findings;
}

static void print_replay(const char *path, const ws_trace *trace, const ws_replay_result *result,
                         const ws_story *story, const json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    const char *kind = trace->has_finding ? ws_kind_names[trace->kind] : "finding";
    uint64_t tried = ws_number_field(summary, "schedules");
    ws_word schedules = ws_count_word(tried);
    bool shown_by_story =
        ws_recorded_outcome(&result->recording)->kinds || result->status == WS_REPRODUCED;
    if (shown_by_story) ws_print_story(stdout, story, true);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        (json_object_get(finding, "count") ? ws_print_finding : ws_print_finding_briefly)(stdout,
                                                                                          finding);
    }
    if (shown_by_story && json_array_size(findings)) putchar('\n');
    ws_print_styled(stdout, WS_BOLD, "%s: ", path);
    ws_print_styled(stdout, json_array_size(findings) ? WS_RED : WS_GREEN, "%s",
                    ws_text_field(summary, "status"));
    if (result->status == WS_REPRODUCED)
        printf(": the very same run, with %s %s.\n", trace->has_finding ? "its" : "no", kind);
    else if (result->status == WS_STILL_FAILS)
        printf(": the run differs, but the %s is still there (%s schedule%s tried).\n", kind,
               schedules.text, ws_plural(tried));
    else
        printf(": no %s in %s schedule%s of its scenario%s.\n",
               trace->has_finding ? kind : "such run", schedules.text, ws_plural(tried),
               result->status == WS_DIFFERENT_FINDING ? ", but something else is wrong" : "");
    if (result->status == WS_REPLAY_INCONCLUSIVE)
        ws_print_wrapped(stdout, 2, ws_text_field(summary, "doubt"));
}

static ws_status load(ws_trace *trace, const char *path) {
    WS_TRY(ws_trace_load(trace, path));
    if (ws_trace_load_target(trace, executor, &ws_cli_target.options) == WS_OK) return WS_OK;
    return ws_error(WS_ERR_INPUT, "%s: %s", path, ws_error_message());
}

/* In a process of its own, since each trace may name another executor. It writes its summary. */
static void replay_one(void *context, FILE *out) {
    const char *path = context;
    static ws_trace trace;
    ws_status status = load(&trace, path);
    if (status != WS_OK) {
        ws_complain(status);
        return;
    }
    ws_replay_result result = {0};
    ws_replay(&trace, &settings, &result);
    ws_story story;
    ws_story_open(&story, &trace.run.scenario, &result.recording, false);
    story.numbered = true;
    json_t *first_run = ws_run_json(&story);
    json_t *summary = ws_summary_json(&result.totals, findings_of(path, &trace, &result, first_run),
                                      WS_KINDS_ALL);
    json_object_update_new(
        summary, json_pack("{ss so sI ss}", "status", ws_replay_status_names[result.status],
                           "trace", ws_json_text(path), "schedules", (json_int_t)result.totals.runs,
                           "hash", ws_text_field(first_run, "hash")));
    if (!ws_cli_json) print_replay(path, &trace, &result, &story, summary);
    json_dumpf(summary, out, 0);
}

static ws_exit exit_for(const json_t *summary) {
    const char *status = ws_text_field(summary, "status");
    if (!strcmp(status, ws_replay_status_names[WS_REPLAY_INCONCLUSIVE]))
        return WS_EXIT_INCONCLUSIVE;
    if (settings.exact && strcmp(status, ws_replay_status_names[WS_REPRODUCED]) != 0)
        return WS_EXIT_CLEAN;
    return json_array_size(json_object_get(summary, "findings")) ? WS_EXIT_FINDINGS : WS_EXIT_CLEAN;
}

static ws_status debug(const ws_arguments *paths) {
    static ws_trace trace;
    if (paths->count > 1) return ws_error(WS_ERR_INPUT, "--break-at takes one trace");
    WS_TRY(load(&trace, paths->items[0]));
    return ws_debug_trace(&trace, break_at);
}

static ws_exit replay_all(const ws_invocation *invocation) {
    if (break_at) {
        ws_status debugged = debug(&invocation->operands);
        return debugged == WS_OK ? WS_EXIT_CLEAN : ws_complain(debugged);
    }
    static const int gravity[] = {
        [WS_EXIT_CLEAN] = 0, [WS_EXIT_INCONCLUSIVE] = 1, [WS_EXIT_FINDINGS] = 2};
    json_t *summaries = json_array();
    json_t *findings = json_array();
    json_t *worst = NULL;
    bool refused = false;
    for (size_t i = 0; i < invocation->operands.count; i++) {
        char *text = NULL;
        size_t size = 0;
        int status =
            ws_isolate_output(replay_one, (void *)invocation->operands.items[i], &text, &size);
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
            raise(SIGPIPE); /* As in `| head`. */
        if (status != 0)
            ws_die("replaying %s %s", invocation->operands.items[i], ws_death_word(status).text);
        json_t *summary = json_loadb(text, size, 0, NULL);
        free(text);
        refused |= !summary;
        if (!summary) continue;
        json_array_append_new(summaries, summary);
        json_array_extend(findings, json_object_get(summary, "findings"));
        if (!worst || gravity[exit_for(summary)] > gravity[exit_for(worst)]) worst = summary;
    }
    ws_exit status = refused ? WS_EXIT_USAGE : exit_for(worst);
    if (ws_cli_json && worst) {
        json_t *all = json_copy(worst);
        json_object_set(all, "findings", findings);
        if (invocation->operands.count > 1) json_object_set(all, "traces", summaries);
        ws_print_json(all);
        json_decref(all);
    }
    json_decref(findings);
    json_decref(summaries);
    return status;
}

const ws_command ws_command_replay = {
    .name = "replay",
    .operands = "TRACE...",
    .summary = "Run saved traces again, to see a bug or to see that it is fixed.",
    .details =
        "It follows the saved decisions. If the finding does not come back, it searches other\n"
        "schedules of the same scenario, since an edit can move a bug without fixing it. The\n"
        "status is reproduced, still-fails or different-finding (exit 1), or not-reproduced\n"
        "(exit 0).\n\n"
        "  wakesim replay wakesim-out/*.wkt --executor ./fixed.so",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .flags = {flags, ws_target_flags},
    .run = replay_all};

#include "cli/campaign_flags.h"

#include "core/words.h"
#include "report/baseline.h"
#include "report/merge.h"
#include "report/page.h"
#include "report/summary.h"
#include "world/strategy.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BOUND_MAX = 1000000 };

static ws_campaign settings = {.out = "wakesim-out"};
static const char *html_folder;
static uint32_t only_kinds, ignored_kinds;
static bool fail_fast, progress_is_shown;

static ws_status read_shard(const char *text, void *target) {
    ws_workload *workload = target;
    const char *slash = strchr(text, '/');
    if (!slash) return ws_error(WS_ERR_INPUT, "'%s' is not of the form I/N, such as 2/4", text);
    WS_TRY(ws_parse_number(slash + 1, 1, WS_SHARDS_MAX, &workload->shard_count));
    char *index = ws_format("%.*s", (int)(slash - text), text);
    ws_status status = ws_parse_number(index, 1, workload->shard_count, &workload->shard);
    free(index);
    return status;
}

const ws_flag ws_campaign_flags[] = {
    {"seed", "S", "The first seed. Default 1.", ws_read_number, &ws_cli_workload.first_seed, 0},
    {"runs", "N", "Stop after this many runs.", ws_read_count, &ws_cli_workload.runs, 0},
    {"time", "T", "Stop after this long, such as 90s or 10m.", ws_read_duration, &settings.time_ns,
     0},
    {"jobs", "J", "Worker processes. Default: one for each core.", ws_read_jobs, &settings.jobs,
     'j'},
    {"shard", "I/N", "Take every Nth seed, from the Ith.", read_shard, &ws_cli_workload, 0},
    {"strategy", "NAME", "How to pick threads: uniform, rare, pct, pos, surw or lockstep.",
     ws_read_strategy, NULL, 0},
    {"out", "DIR", "The folder for traces. Default wakesim-out.", ws_read_text,
     (void *)&settings.out, 0},
    {"html", "DIR", "Write a timeline page for each finding there.", ws_read_text,
     (void *)&html_folder, 0},
    {"only", "KIND", "Report only this kind of finding. May be repeated.", ws_read_kinds,
     &only_kinds, 0},
    {"ignore", "KIND", "Do not report this kind. May be repeated.", ws_read_kinds, &ignored_kinds,
     0},
    {"fail-fast", NULL, "Stop at the first finding that cannot be one in the baseline.",
     ws_read_switch, &fail_fast, 0},
    {0}};

ws_status ws_read_strategy(const char *text, void *unused) {
    (void)unused;
    settings.strategy = text;
    return ws_strategy_select(text);
}

static ws_status read_bound(const char *text, void *target) {
    settings.exhaustive = true;
    return ws_parse_number(text, 0, BOUND_MAX, target);
}

const ws_flag ws_search_flags[] = {
    {"exhaustive", "N", "Try every schedule with up to N preemptions, for up to a minute.",
     read_bound, &settings.bound, 0},
    {0}};

static ws_status check_search(const ws_invocation *invocation) {
    if (!ws_cli_target.is_program && invocation->operands.count < 2)
        return ws_error(WS_ERR_INPUT, "--exhaustive needs scenario files to search");
    if (settings.strategy || ws_cli_workload.shard_count)
        return ws_error(WS_ERR_INPUT,
                        "--exhaustive uses no seeds, so it takes no --strategy or --shard");
    if (!settings.time_ns && !ws_cli_workload.runs) settings.time_ns = 60 * WS_SECOND;
    return WS_OK;
}

static void show_progress(const ws_campaign_result *so_far) {
    if (so_far->elapsed_ns < 50 * WS_MS) return;
    double seconds = (double)so_far->elapsed_ns / (double)WS_SECOND;
    size_t findings = so_far->bugs.bugs.count;
    fprintf(stderr, "\r%.1f s: %s runs, %s a second, %zu finding%s\033[K", seconds,
            ws_count_word(so_far->totals.runs).text,
            ws_count_word((uint64_t)((double)so_far->totals.runs / seconds)).text, findings,
            ws_plural(findings));
    progress_is_shown = true;
}

static bool stops_at(const ws_bug *bug) {
    return fail_fast && !ws_cli_may_be_known(&bug->cause);
}

ws_status ws_cli_prepare_campaign(const ws_invocation *invocation, ws_campaign *campaign) {
    settings.kinds = (only_kinds ? only_kinds : WS_KINDS_ALL) & ~ignored_kinds;
    if (!settings.kinds)
        return ws_error(WS_ERR_INPUT, "--only and --ignore leave no kind to report");
    if (settings.exhaustive) WS_TRY(check_search(invocation));
    ws_cli_target.ignore_races = !(settings.kinds & WS_KIND_BIT(WS_DATA_RACE));
    *campaign = settings;
    campaign->workload = ws_cli_workload;
    campaign->stops_at = stops_at;
    campaign->show_progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    if (campaign->workload.shard_count) {
        /* If this shard dies, an earlier one's result must not stand in for it. */
        char *stale = ws_shard_path(campaign);
        unlink(stale);
        free(stale);
    }
    WS_TRY(ws_cli_load(invocation));
    campaign->workload.given = ws_cli_workload.given;
    return WS_OK;
}

static ws_status save_shard(const ws_campaign *campaign, json_t *summary) {
    if (!campaign->workload.shard_count) return WS_OK;
    json_object_set_new(summary, "shard", ws_shard_json(campaign));
    char *path = ws_shard_path(campaign);
    ws_status status = ws_json_save(path, summary);
    free(path);
    return status;
}

ws_exit ws_cli_conclude(const ws_campaign *campaign, ws_campaign_result *result, json_t *extra) {
    if (progress_is_shown) fputs("\r\033[K", stderr);
    json_t *summary = ws_campaign_json(campaign, result);
    json_object_set_new(summary, "shrinking_cpu_seconds",
                        json_real((double)result->bugs.cpu_ns / (double)WS_SECOND));
    if (campaign->strategy)
        json_object_set_new(summary, "strategy", json_string(campaign->strategy));
    if (*ws_text_field(extra, "doubt")) ws_summary_doubt(summary, ws_text_field(extra, "doubt"));
    if (extra) json_object_update_new(summary, extra);
    ws_status saved = save_shard(campaign, summary);
    if (saved == WS_OK && html_folder)
        saved = ws_pages_save_for_bugs(html_folder, &result->bugs,
                                       json_object_get(summary, "findings"));
    if (saved != WS_OK && !result->bugs.save_error)
        result->bugs.save_error = ws_copy_text(ws_error_message());
    ws_exit status = ws_cli_report(summary);
    if (result->bugs.save_error)
        status = ws_complain(ws_error(WS_ERR_INPUT, "%s", result->bugs.save_error));
    json_decref(summary);
    ws_bugs_free(&result->bugs);
    return status;
}

ws_exit ws_cli_run_campaign(const ws_invocation *invocation) {
    ws_campaign campaign;
    ws_campaign_result result = {0};
    ws_status status = ws_cli_prepare_campaign(invocation, &campaign);
    if (status != WS_OK) return ws_complain(status);
    ws_campaign_run(&campaign, &result);
    return ws_cli_conclude(&campaign, &result, NULL);
}

#include "cli/report_flags.h"

#include "cli/target_flags.h"
#include "core/file.h"
#include "report/baseline.h"
#include "report/ci.h"
#include "report/summary.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

static const char *junit_path, *new_baseline_path;
static json_t *baseline;

static ws_status read_baseline(const char *path, void *unused) {
    (void)unused;
    json_t *more = NULL;
    WS_TRY(ws_baseline_load(path, &more));
    if (!baseline) baseline = json_array();
    json_array_extend(baseline, more);
    json_decref(more);
    return WS_OK;
}

const ws_flag ws_report_flags[] = {
    {"baseline", "FILE", "The findings in this file are known, and do not fail.", read_baseline,
     NULL, 0},
    {"write-baseline", "FILE", "Save what is found as known, with any --baseline's findings.",
     ws_read_text, (void *)&new_baseline_path, 0},
    {"junit", "FILE", "Also write the result as JUnit XML.", ws_read_text, (void *)&junit_path, 0},
    {0}};

bool ws_cli_may_be_known(const ws_cause *cause) {
    return ws_baseline_may_know(baseline, cause);
}

static bool is_saved(ws_status status) {
    if (status != WS_OK) ws_complain(status);
    return status == WS_OK;
}

ws_exit ws_cli_report(json_t *summary) {
    if (new_baseline_path) {
        if (!baseline) baseline = json_array();
        ws_baseline_extend(baseline, summary);
    }
    if (baseline) ws_baseline_apply(baseline, summary);
    if (ws_cli_json)
        ws_print_json(summary);
    else
        ws_print_summary(stdout, summary);
    fflush(stdout);

    const char *on_github = getenv("GITHUB_ACTIONS");
    if (on_github && !strcmp(on_github, "true")) ws_print_annotations(stderr, summary);
    bool saved = !new_baseline_path || is_saved(ws_baseline_save(new_baseline_path, baseline));
    if (junit_path) {
        ws_buffer junit;
        ws_print_junit(ws_buffer_open(&junit), summary);
        saved &= is_saved(ws_buffer_save(&junit, junit_path));
    }
    return saved ? ws_summary_exit(summary) : WS_EXIT_USAGE;
}

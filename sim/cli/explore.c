#include "cli/campaign_flags.h"
#include "cli/commands.h"

static ws_exit explore(const ws_invocation *invocation) {
    ws_cli_target.is_program = true;
    return ws_cli_run_campaign(invocation);
}

const ws_command ws_command_explore = {
    .name = "explore",
    .operands = "PROGRAM.so [-- ARGUMENTS]",
    .summary = "Run a plain threaded program's main under many schedules.",
    .details =
        "A failed assertion, an exit status other than 0, a deadlock, a data race, a use after\n"
        "free or a leak is a finding. The program's output is shown only with one. With no\n"
        "limit it stops after 3 seconds.\n\n"
        "  wakesim build queue_test.c --out queue_test.so\n"
        "  wakesim explore queue_test.so -- 4\n"
        "  wakesim explore queue_test.so --ignore data-race --exhaustive 2",
    .operands_min = 1,
    .operands_max = 1,
    .passes_on = true,
    .flags = {ws_campaign_flags, ws_report_flags, ws_search_flags, ws_target_flags},
    .run = explore};

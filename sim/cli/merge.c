#include "report/merge.h"

#include "cli/commands.h"
#include "cli/report_flags.h"
#include "cli/target_flags.h"

static const ws_flag flags[] = {WS_JSON_FLAG(&ws_cli_json), {0}};

static ws_exit run(const ws_invocation *invocation) {
    json_t *summary = NULL;
    ws_status status = ws_merge(&invocation->operands, &summary);
    if (status != WS_OK) return ws_complain(status);
    ws_exit outcome = ws_cli_report(summary);
    json_decref(summary);
    return outcome;
}

const ws_command ws_command_merge = {
    .name = "merge",
    .operands = "DIR...",
    .summary = "Join the shards of a campaign into one result.",
    .details = "Each DIR is the --out of one or more shards. If a shard is missing, repeated,\n"
               "interrupted or from another campaign, it is named, and the result is not clean.\n\n"
               "  wakesim check fifo --runs 1000000 --shard 1/2 --out a\n"
               "  wakesim check fifo --runs 1000000 --shard 2/2 --out b\n"
               "  wakesim merge a b",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .flags = {ws_report_flags, flags},
    .run = run};

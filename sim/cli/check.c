#include "cli/campaign_flags.h"
#include "cli/commands.h"

const ws_command ws_command_check = {
    .name = "check",
    .operands = "EXECUTOR [SCENARIO...]",
    .summary = "Find an executor's bugs, each shrunk, explained and saved for replay.",
    .details = "Runs generated scenarios, or the given ones, under many schedules. EXECUTOR is a\n"
               "built-in's name or a plug-in's path. With no limit it stops after 3 seconds.\n\n"
               "  wakesim check shared-flag\n"
               "  wakesim check ./mine.so --time 10m --seed 5000000",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .flags = {ws_campaign_flags, ws_report_flags, ws_search_flags, ws_generator_flags,
              ws_target_flags},
    .run = ws_cli_run_campaign};

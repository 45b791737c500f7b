/* The flags of every command that runs an executor. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/target.h"
#include "cli/flags.h"

extern ws_target ws_cli_target;
extern ws_workload ws_cli_workload;
extern bool ws_cli_json;

extern const ws_flag ws_target_flags[];    /* -o, --run-size and --json. */
extern const ws_flag ws_generator_flags[]; /* --without and --max-tasks. */

/* Loads the target that the first operand names, with the others as scenarios. */
ws_status ws_cli_load(const ws_invocation *invocation);

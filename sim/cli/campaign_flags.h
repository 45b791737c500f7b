/* The flags and the output that every kind of campaign shares. */
#pragma once

#include "cli/report_flags.h"
#include "cli/target_flags.h"

#include <jansson.h>

extern const ws_flag ws_campaign_flags[];
extern const ws_flag ws_search_flags[]; /* --exhaustive. */
ws_flag_reader ws_read_strategy;

/* Loads the target and the scenarios, and returns the campaign that the flags describe. */
ws_status ws_cli_prepare_campaign(const ws_invocation *invocation, ws_campaign *campaign);

/* Reports the result in every form asked for, frees it, and returns the exit status. It takes over
 * `extra`, which is more fields for the summary, or NULL. A `doubt` there keeps it from being
 * clean. */
ws_exit ws_cli_conclude(const ws_campaign *campaign, ws_campaign_result *result, json_t *extra);

/* All of it, for a blind campaign. */
ws_exit ws_cli_run_campaign(const ws_invocation *invocation);

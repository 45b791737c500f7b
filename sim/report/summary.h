/* The result of a command as one JSON object. */
#pragma once

#include "campaign/campaign.h"
#include "report/json.h"
#include "report/story.h"

/* The loaded target, and how finely it is controlled. */
json_t *ws_target_json(void);

/* That, with the totals and the findings, which it takes over. `kinds` are those that count. */
json_t *ws_summary_json(const ws_totals *totals, json_t *findings, uint32_t kinds);

json_t *ws_run_json(const ws_story *story);
json_t *ws_campaign_json(const ws_campaign *campaign, const ws_campaign_result *result);

/* For a reason that the totals do not show. A clean summary becomes inconclusive. */
void ws_summary_doubt(json_t *summary, const char *reason);

/* The target and its options, as they were typed. The caller frees it. */
char *ws_summary_title(const json_t *summary);

/* Follows the summary's `status`. */
ws_exit ws_summary_exit(const json_t *summary);

/* The shards of one campaign, each a summary in a file, joined into the summary of the whole. */
#pragma once

#include "campaign/campaign.h"

#include <jansson.h>

/* Where a shard leaves its summary. The caller frees it. */
char *ws_shard_path(const ws_campaign *campaign);

/* A summary's `shard`: its place, and all that the other shards must have in common with it. */
json_t *ws_shard_json(const ws_campaign *campaign);

/* Reads every shard in the folders. One that is missing, repeated, unfinished or from another
 * campaign is named in the summary's `doubt`. */
ws_status ws_merge(const ws_texts *folders, json_t **summary);

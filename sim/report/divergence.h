/* Two runs of one case, and where their orders part. */
#pragma once

#include "report/story.h"

#include <jansson.h>

/* One of the runs, from the process that has its executor. Its `timeline` is for the page. */
json_t *ws_divergence_side_json(const ws_story *story);

json_t *ws_divergence_json(const json_t *first_side, const json_t *second_side);

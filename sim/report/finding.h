/* Findings as JSON, from which every other form of report is made. docs/formats.md has the fields.
 */
#pragma once

#include "campaign/bugs.h"
#include "report/json.h"
#include "report/story.h"

/* What the story's run shows of one kind: kind, blame, message, events, scenario and sizes. */
json_t *ws_finding_json(const ws_story *story, ws_kind kind);

/* That for the bug's example, with its fingerprint, count, seed and trace. */
json_t *ws_bug_json(const ws_bug *bug);

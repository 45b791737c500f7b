/* Findings as JSON, from which every other form of report is made. docs/formats.md has the fields.
 */
#pragma once

#include "campaign/bugs.h"
#include "core/file.h"
#include "report/story.h"

#include <jansson.h>

/* A JSON string of any bytes: what is not UTF-8 becomes `?`. */
json_t *ws_json_text(const char *text);

json_t *ws_json_from_buffer(ws_buffer *buffer); /* Closes and frees it. */

/* A string, since JSON readers lose 64-bit integers. */
json_t *ws_json_seed(uint64_t seed);

/* What the story's run shows of one kind: kind, blame, message, events, scenario and sizes. */
json_t *ws_finding_json(const ws_story *story, ws_kind kind);

/* That for the bug's example, with its fingerprint, count, seed and trace. */
json_t *ws_bug_json(const ws_bug *bug);

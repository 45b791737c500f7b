/* The forms in which a timeline is shown. Each is in the file of its name. */
#pragma once

#include "report/timeline.h"

#include <jansson.h>

/* What the page draws, for the loaded target. `trace` may be NULL. */
json_t *ws_timeline_json(const ws_story *story, const char *trace);

/* The Trace Event Format, which Perfetto and chrome://tracing open. */
void ws_timeline_chrome(FILE *out, const ws_story *story);

/* A few rows for a terminal. Prints nothing for a run with no steps. */
void ws_timeline_text(FILE *out, const ws_story *story);

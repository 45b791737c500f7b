/* The text form of a scenario, read. */
#pragma once

#include "scenario/model.h"

/* Replaces the scenario's contents, and links it. `origin` and `first_line` say where the text
 * stands, for messages of the form "origin:line: cause". */
ws_status ws_scenario_parse(ws_scenario *scenario, const char *text, size_t size,
                            const char *origin, uint32_t first_line);
ws_status ws_scenario_load(ws_scenario *scenario, const char *path);

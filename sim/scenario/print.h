/* The text form of a scenario, written. It parses back to the same statements. */
#pragma once

#include "scenario/model.h"

#include <stdio.h>

/* Starts each line with `indent`. If `lines` is not NULL, it gets each statement's line, from 1. */
void ws_scenario_print(FILE *out, const ws_scenario *scenario, const char *indent, uint32_t *lines);

/* One statement without its block or a line end, such as `select a b` or `repeat 3`. */
void ws_statement_print(FILE *out, const ws_scenario *scenario, uint32_t index);

/* Makes any scenario one that a finding cannot be blamed on. */
#pragma once

#include "scenario/model.h"

#define WS_TASK_BUDGET_DEFAULT 2100

/* Rewrites a linked scenario in place, so that its tasks keep their side of the contract, its
 * spawns only go forward in the file, it makes at most `task_budget` tasks beside those that start
 * it, and it ends. One that is so already stays as it is. */
void ws_scenario_keep_contract(ws_scenario *scenario, uint64_t task_budget);

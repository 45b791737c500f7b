/* Plays a scenario on the executor in ws_stage, from create to destroy. */
#pragma once

#include "scenario/scene.h"

/* Takes a plug-in's table, and fills in its defaults. */
void ws_stage_set_executor(const ws_executor *executor);

/* From the host. Begins the world. The scenario must outlast the run. */
void ws_direct(const ws_scenario *scenario);

/* Changes to a linked scenario that leave it well formed. */
#pragma once

#include "scenario/model.h"

/* Makes `to` a linked copy of `from` without the statements from `first` up to `end`, and without
 * what cannot stand alone: an actor goes with all that names it, and a destructor with its block. A
 * repeat leaves its block behind. */
void ws_scenario_cut(ws_scenario *to, const ws_scenario *from, uint32_t first, uint32_t end);

/* Numbers events, guards, locks and texts in the order that they first appear, as the parser does.
 */
void ws_scenario_renumber(ws_scenario *scenario);

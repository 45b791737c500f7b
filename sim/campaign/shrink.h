/* Makes a failing case as small as it can, without letting it turn into another bug. */
#pragma once

#include "campaign/cause.h"

/* Shrinks the case in place, in child processes, and updates its cause. Returns false, and leaves
 * both alone, if the case does not fail that way. */
bool ws_shrink(ws_case *run, ws_cause *cause);

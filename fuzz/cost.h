/* What an input will cost to run, without running it. */
#pragma once

#include "campaign/input.h"

/* Roughly, in polls and wakes. */
uint64_t ws_estimate_cost(const ws_input *input);

/* The smallest case on which two executors poll the tasks that they owe in different orders. */
#pragma once

#include "campaign/trial.h"

/* Starts from runs in which the two trials differed. No target may be loaded in this process.
 * Zero-initialise the case. Returns false if there is none. */
bool ws_find_divergence(const ws_trial pair[2], const ws_suite *suite, ws_case *smallest);

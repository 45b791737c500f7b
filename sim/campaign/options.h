/* The host's side of `-o name=value`. */
#pragma once

#include "campaign/target.h"

ws_status ws_options_set(const ws_target *target);

/* The error, if the executor has refused a value. */
ws_status ws_options_refusal(void);

/* Runs the loaded executor until it has read every option, and refuses one that it never reads. */
ws_status ws_options_check_use(void);

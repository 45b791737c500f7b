/* What becomes of a campaign's summary: the baseline, the terminal, and CI. */
#pragma once

#include "campaign/cause.h"
#include "cli/flags.h"

#include <jansson.h>

extern const ws_flag ws_report_flags[];

bool ws_cli_may_be_known(const ws_cause *cause); /* To the baseline. */

/* Reports it in every form asked for, and returns the exit status. */
ws_exit ws_cli_report(json_t *summary);

/* What the command line asks a comparison to be. */
#pragma once

#include "cli/target_flags.h"
#include "report/comparison.h"

typedef struct {
    ws_suite suite;
    WS_LIST(ws_trial) trials; /* Not yet open. */
    ws_thresholds thresholds;
    uint64_t jobs;
    const char *out, *html_path;
    bool markdown, programs;
} ws_compare_request;

extern ws_compare_request ws_cli_compare;
extern const ws_flag ws_compare_flags[];

/* Completes ws_cli_compare from the operands. */
ws_status ws_cli_read_comparison(const ws_invocation *invocation);

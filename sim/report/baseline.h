/* Findings that are known already, and so do not fail a build. */
#pragma once

#include "campaign/cause.h"
#include "report/json.h"

#define WS_BASELINE_VERSION 1

/* What a finding needs beside its `kind` and `needs` to give its cause back. */
json_t *ws_cause_json(const ws_cause *cause);
ws_status ws_cause_of_finding(const json_t *finding, ws_cause *cause);

/* A baseline is an array of findings, cut down to what identifies them. NULL is an empty one. */
ws_status ws_baseline_load(const char *path, json_t **baseline);
ws_status ws_baseline_save(const char *path, const json_t *baseline);

bool ws_baseline_knows(const json_t *baseline, const ws_cause *cause);
void ws_baseline_extend(json_t *baseline, const json_t *summary);

/* Marks each finding as `known` or not. If all are, the status is no longer "findings". */
void ws_baseline_apply(const json_t *baseline, json_t *summary);

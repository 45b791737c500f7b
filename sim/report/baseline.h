/* Findings that are known already, and so do not fail a build. */
#pragma once

#include "campaign/cause.h"
#include "report/json.h"

#define WS_BASELINE_VERSION 1

/* The fields of a finding that give its cause back: `kind`, `needs` and `cause`. */
json_t *ws_cause_json(const ws_cause *cause);
ws_status ws_cause_of_finding(const json_t *finding, ws_cause *cause);
ws_cause ws_cause_of_sound_finding(const json_t *finding); /* Ours, or one that has passed that. */

/* A finding's forms are itself, as number 0, and those in its `also`. NULL past the last. */
const json_t *ws_finding_form(const json_t *finding, size_t number);
void ws_finding_adopt_forms(json_t *finding, const json_t *other);

/* A baseline is an array of findings, cut down to what identifies them. NULL is an empty one. */
ws_status ws_baseline_load(const char *path, json_t **baseline);
ws_status ws_baseline_save(const char *path, const json_t *baseline);

/* Whether it does, or might once the campaign has folded the bug into another. */
bool ws_baseline_may_know(const json_t *baseline, const ws_cause *cause);
void ws_baseline_extend(json_t *baseline, const json_t *summary);

/* Marks each finding as `known` or not. If all are, the status is no longer "findings". */
void ws_baseline_apply(const json_t *baseline, json_t *summary);

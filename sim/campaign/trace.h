/* Trace files (.wkt): all that is needed to run one case again. docs/formats.md has the format. */
#pragma once

#include "campaign/run.h"
#include "campaign/target.h"

#include <stdio.h>

#define WS_TRACE_VERSION 1

/* Zero-initialise it. */
typedef struct {
    ws_target target;
    const char *folder; /* Where a relative path to the plug-in started from, or NULL. */
    const char *build_id;
    uint64_t run_size; /* 0 for the default. */
    bool has_finding;
    ws_kind kind;
    uint64_t fingerprint;
    uint64_t hash;
    ws_case run;
    ws_name_list texts; /* Owns what the fields above point to. */
} ws_trace;

/* Fills in what describes the loaded target, and copies the case. */
void ws_trace_begin(ws_trace *trace, const ws_case *run);

void ws_trace_print(FILE *out, const ws_trace *trace);
ws_status ws_trace_save(const ws_trace *trace, const char *path);

ws_status ws_trace_parse(ws_trace *trace, const char *text, size_t size, const char *origin);
ws_status ws_trace_load(ws_trace *trace, const char *path);

/* Loads the trace's target, or `executor` in its place if that is not NULL, with these options
 * after its own. The trace must outlast the process's runs. */
ws_status ws_trace_load_target(ws_trace *trace, const char *executor, const ws_texts *options);

void ws_trace_free(ws_trace *trace);

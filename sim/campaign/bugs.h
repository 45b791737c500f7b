/* The distinct bugs of a campaign. Each failure is either explained by one, or shrunk into one. */
#pragma once

#include "campaign/recording.h"

enum { WS_BUGS_MAX = 128 };

/* A run that had a finding. */
typedef struct {
    const ws_scenario *scenario;
    ws_choice_source choices;
    ws_cause cause;
    const char *origin; /* The scenario's file, or NULL. It must outlast the list. */
} ws_failure;

typedef struct {
    ws_cause cause;
    WS_LIST(ws_cause) other_forms; /* Of the bugs that were folded into it, with repeats. */
    uint64_t fingerprint;
    uint64_t count;
    bool has_seed;
    uint64_t seed; /* Of the failure that the example was shrunk from. */
    const char *origin;
    ws_case example;
    ws_recording recording; /* Of the example. */
    char *trace;            /* Its file, or NULL. */
    bool ended_campaign;
    bool replay_failed; /* In a fresh process. */
} ws_bug;

typedef struct {
    ws_cause cause;
    uint32_t bug;
    bool shrunk;
} ws_known_cause;

/* Zero-initialise it, and set `out`. */
typedef struct {
    const char *out; /* The folder for traces, or NULL to save none. */
    WS_LIST(ws_bug) bugs;
    WS_LIST(ws_known_cause) known;
    uint64_t cpu_ns;    /* Spent on shrinking, and not on looking. */
    bool lost_a_worker; /* It died in a run that kills no other process. */
    char *save_error;   /* The first, or NULL. */
} ws_bug_list;

/* The bug that explains the cause, or WS_NONE. */
uint32_t ws_bugs_explain(const ws_bug_list *list, const ws_cause *cause);

bool ws_bugs_have(const ws_bug_list *list, ws_kind kind);

/* A name for one of the bug's files. The caller frees it. */
char *ws_bug_path(const char *folder, const ws_bug *bug, const char *extension);

/* Shrinks the failure, merges it with the bugs that it matches, and saves its trace. The numbers of
 * other bugs may change. Returns its bug, or WS_NONE for a hang that was only a slow run. */
uint32_t ws_bugs_admit(ws_bug_list *list, const ws_failure *failure);

typedef bool ws_bug_test(const ws_bug *bug);

/* Counts each of the run's findings among `kinds` under its bug, which is admitted if it is new.
 * Returns whether the campaign should end: the list is full, or `stops_at`, if given, says so. */
bool ws_bugs_count(ws_bug_list *list, ws_failure failure, const ws_diagnosis *diagnosis,
                   uint32_t kinds, ws_bug_test *stops_at);

/* Replays each saved trace in a fresh process, and sorts the bugs. Call it before showing them. */
void ws_bugs_finish(ws_bug_list *list);

void ws_bugs_free(ws_bug_list *list);

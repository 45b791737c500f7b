/* One run in full, for people to look at. */
#pragma once

#include "campaign/cause.h"
#include "world/world.h"

typedef struct {
    ws_event event; /* A note's value is where its text starts in `notes`. */
    uint64_t time_ns;
    uint32_t thread;
    uint32_t place; /* For a preemption: where in `notes` the stopped thread's place is, or 0. */
} ws_entry;

/* How the run ended. */
typedef struct {
    ws_diagnosis diagnosis;
    ws_run_verdict verdict; /* Here a finding's `events` counts entries. */
    ws_fault fault;
    uint64_t chances[WS_KINDS];
    uint32_t waivers[WS_KINDS]; /* The flags that would each make the finding go away. */
    bool diverged;              /* For nondeterminism: another run had `divergence` there. */
    ws_entry divergence;
} ws_ending;

/* Zero-initialise it. */
typedef struct {
    WS_LIST(ws_entry) entries;
    bool truncated; /* After some millions of entries, only what is said is kept. */
    bool has_threads;
    uint64_t preemptions;
    WS_LIST(char) notes;
    ws_schedule schedule; /* The decisions that were made. */
    char *output;         /* What the code under test printed. */
    ws_ending ending;
} ws_recording;

/* Runs the loaded target in a child process, so even an executor that kills it leaves a recording.
 * `suspected` kinds get extra work: many more tries for nondeterminism, and a second stack for a
 * race. */
void ws_record(ws_recording *recording, const ws_scenario *scenario,
               const ws_choice_source *choices, uint32_t suspected);

void ws_recording_free(ws_recording *recording);

static inline const ws_outcome *ws_recorded_outcome(const ws_recording *recording) {
    return &recording->ending.diagnosis.outcome;
}

/* The site of a crash that took the whole process with it. */
#define WS_SITE_OF_DEATH "process"

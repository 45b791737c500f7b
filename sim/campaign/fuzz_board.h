/* The memory that a guided campaign shares with the harnesses inside its engines. A harness never
 * crashes on a finding: it counts one that is known, and hands over one that is not. So the result
 * owes nothing to what an engine does with crashes and exit codes. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/input.h"

#include <stdatomic.h>

enum { WS_FEEDBACK_CODE = 1, WS_FEEDBACK_STATES = 2, WS_FEEDBACK_BOTH = 3 };
enum { WS_FUZZ_CAUSES_MAX = 4096, WS_FUZZ_FATAL_MAX = 256 };

typedef struct {
    ws_cause cause;
    _Atomic bool retired; /* A more general cause has taken its place. */
    _Atomic uint64_t hits;
} ws_fuzz_cause;

/* One run of an input. */
typedef struct {
    uint32_t attempt; /* 0 is the input's own schedule, and the others are seeded from it. */
    uint32_t size;
    uint8_t bytes[WS_INPUT_BYTES_MAX];
} ws_fuzz_run;

typedef struct {
    _Alignas(128) uint64_t quota; /* Of runs. */
    ws_totals totals;
    uint64_t inputs;
    _Atomic bool running;       /* If the process dies now, `run` is to blame. */
    _Atomic bool unreported;    /* From the start of a run until its result is on the board. */
    _Atomic bool holds_failure; /* The harness waits until the campaign has cleared this. */
    ws_diagnosis failure;
    ws_fuzz_run run;
} ws_fuzz_slot;

typedef struct {
    ws_generator_settings generator;
    uint32_t kinds, feedback;
    char strategy[16];
    int campaign;      /* Its process, for SIGCHLD to wake. */
    _Atomic bool stop; /* No more is run. */
    _Atomic uint32_t cause_count, fatal_count;
    ws_fuzz_cause causes[WS_FUZZ_CAUSES_MAX];
    uint64_t fatal[WS_FUZZ_FATAL_MAX]; /* Hashes of inputs that have killed a process. */
    ws_fuzz_slot slots[];
} ws_fuzz_board;

/* An input, decoded for the loaded target. Zero-initialise it, and free its case. */
typedef struct {
    ws_case run;
    uint32_t seeded_kinds;
    uint64_t seed;
} ws_fuzz_case;

void ws_fuzz_decode(ws_fuzz_case *decoded, const uint8_t *bytes, size_t size,
                    const ws_generator_settings *settings);
ws_choice_source ws_fuzz_choices(const ws_fuzz_case *decoded, uint32_t attempt);

/* Whether the loaded target reports its own code coverage. */
bool ws_fuzz_has_coverage(void);

/* Counts each finding under a known cause. Returns false, and counts none, if one is new. */
bool ws_fuzz_count_known(ws_fuzz_board *board, const ws_diagnosis *diagnosis);

/* Brings the board up to date with the list. Returns false if it is full. */
bool ws_fuzz_publish(ws_fuzz_board *board, const ws_bug_list *bugs);

/* Makes the run in flight, whose process has died, the slot's failure. */
void ws_fuzz_blame_death(ws_fuzz_board *board, ws_fuzz_slot *slot);
bool ws_fuzz_is_fatal(const ws_fuzz_board *board, const uint8_t *bytes, size_t size);

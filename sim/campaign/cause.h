/* What tells one bug from another of its kind, seen from outside the executor: the unusual things
 * that a run did before it failed. Shrinking leaves only those that the bug needs. */
#pragma once

#include "campaign/run.h"

/* Fingerprints depend on these numbers: add traits at the end. */
typedef enum {
    WS_TRAIT_WAKE_BY_VALUE,
    WS_TRAIT_REDUNDANT_WAKE,
    WS_TRAIT_STALE_WAKE,
    WS_TRAIT_LATE_WAKE,
    WS_TRAIT_CANCEL,
    WS_TRAIT_CANCEL_WHILE_WOKEN,
    WS_TRAIT_CANCEL_IN_POLL,
    WS_TRAIT_LATE_CANCEL,
    WS_TRAIT_DETACH,
    WS_TRAIT_DESTRUCTOR,
    WS_TRAIT_OWN_TIMER,
    WS_TRAIT_BLOCK_ON,
    WS_TRAIT_SHUTDOWN,
    WS_TRAIT_BUSY_TEARDOWN,
    WS_TRAIT_CROWD,
    WS_TRAIT_LONG_RUN,
    WS_TRAIT_SLOW_POLL,
    WS_TRAIT_LATE_SPAWN,
    WS_TRAITS
} ws_trait;

extern const char *const ws_trait_names[WS_TRAITS];

/* How the wronged task came to be owed its poll or its drop, simplest first. */
typedef enum {
    WS_SITUATION_ANY,
    WS_SITUATION_SPAWNED_BETWEEN_CALLS,
    WS_SITUATION_WOKEN_IN_OWN_POLL,
    WS_SITUATION_WOKEN_BETWEEN_CALLS,
    WS_SITUATION_SPAWNED_IN_A_CALL,
    WS_SITUATION_WOKEN_IN_A_CALL,
    WS_SITUATION_ACROSS_THREADS,
    WS_SITUATION_ENDED,
    WS_SITUATION_CANCELLED,
    WS_SITUATION_UNFINISHED,
    WS_SITUATIONS
} ws_situation;

typedef struct {
    uint32_t kind;
    uint32_t traits; /* A bit for each. */
    uint32_t situation;
    uint64_t site; /* A hash of where the code went wrong, or 0. */
} ws_cause;

/* Their cause is their kind and nothing more. */
#define WS_KINDS_OF_ONE_CAUSE (WS_KINDS_BLAMING_TASKS | WS_KIND_BIT(WS_BUSY_SPIN))

typedef struct {
    ws_outcome outcome;
    ws_cause causes[WS_KINDS]; /* For the kinds found. */
} ws_diagnosis;

/* As ws_run, but slower. `listener` may be NULL. */
void ws_diagnose(const ws_scenario *scenario, const ws_choice_source *choices,
                 ws_event_listener *listener, void *context, ws_diagnosis *diagnosis);

/* Runs it up to `repeats` times more. A run that differs from the diagnosis's outcome makes the
 * only finding `nondeterminism`. */
void ws_check_repeatable(const ws_scenario *scenario, const ws_choice_source *choices,
                         unsigned repeats, ws_diagnosis *diagnosis);

enum { WS_REPEAT_ONE_IN = 128 }; /* Of the runs with no finding, to notice nondeterminism. */

/* Repeats the run whose outcome is in the diagnosis, which gives the causes and shows whether it
 * repeats. `kinds` are the findings that count. */
void ws_look_closer(const ws_scenario *scenario, const ws_choice_source *choices, uint32_t kinds,
                    ws_diagnosis *diagnosis);

/* Makes this the only finding. `site` may be NULL. */
void ws_diagnose_as(ws_diagnosis *diagnosis, ws_kind kind, const char *site);

/* For a shrunk cause: takes out the traits that are only one of several ways to another. */
void ws_cause_generalise(ws_cause *cause);

/* Whether a bug with the shrunk cause `bug` could account for the failure. */
bool ws_cause_explains(const ws_cause *bug, const ws_cause *failure);

/* Whether two shrunk causes are one bug. */
bool ws_causes_match(const ws_cause *a, const ws_cause *b);
bool ws_causes_share_a_site(const ws_cause *a, const ws_cause *b); /* And a kind. */

/* Of causes that match, the simplest stands for the bug, in whatever order they were met. */
bool ws_cause_is_simpler(const ws_cause *a, const ws_cause *b);

uint64_t ws_cause_fingerprint(const ws_cause *cause);

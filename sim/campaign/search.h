/* Bounded exhaustive search, after Musuvathi and Qadeer's iterative context bounding (PLDI 2007).
 *
 * The bound counts the decisions that depart from the dull schedule, preemptions among them. Which
 * thread follows one that has blocked or ended, and which waiter is woken, are free. Random numbers
 * are not varied. It tries bound 0, then 1, and so on, so the simplest failure comes first. */
#pragma once

#include "core/choice.h"

typedef struct ws_search ws_search;

typedef struct {
    uint64_t bound;
    uint64_t bounds_covered; /* Every schedule with fewer departures than this has been run. */
    uint64_t schedules;      /* How many those are. */
    bool whole;              /* There are no others, whatever the bound. */
} ws_coverage;

/* In memory that forked processes share. One at a time may use it. */
ws_search *ws_search_open(uint64_t bound, uint64_t scenario_count);
void ws_search_close(ws_search *search);

/* Gives the scenario and the choices of a run, or returns false when all are done. Each run is the
 * same as in the last call, or the next. The choices last until the next call. */
bool ws_search_plan(ws_search *search, uint64_t run, uint64_t *scenario, ws_choice_source *choices);

/* In the process that makes the runs, since each shows where the next ones branch off. */
void ws_search_watch(ws_search *search);

ws_coverage ws_search_coverage(const ws_search *search);

/* Scenarios from seeds. */
#pragma once

#include "core/random.h"
#include "scenario/model.h"

/* Goes up whenever a seed would give another scenario or schedule. */
#define WS_GENERATOR_VERSION 1

/* All zero is the default. */
typedef struct {
    uint64_t without;   /* A bit for each op to leave out. */
    uint64_t max_tasks; /* In a run, the helpers of endless chains aside. */
} ws_generator_settings;

/* Leaves out every form of the statement with this keyword. */
ws_status ws_generator_leave_out(ws_generator_settings *settings, const char *keyword);

/* Replaces the scenario's contents with a linked one that keeps the contract. */
void ws_generate(ws_scenario *scenario, uint64_t seed, const ws_generator_settings *settings);

/* A count from 1 that favours 2^n and its neighbours, for n up to `reach`. */
uint32_t ws_draw_count(ws_random *random, uint32_t reach);
uint64_t ws_draw_duration(ws_random *random, uint32_t reach); /* `reach` is at most 10. */

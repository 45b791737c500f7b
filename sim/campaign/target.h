/* The code under test, as the user names it. One is loaded in a process. */
#pragma once

#include "core/status.h"
#include "scenario/model.h"
#include "wakesim.h"

typedef struct {
    const char *name;        /* A built-in's name, or a path. */
    ws_texts options;        /* Each is name=value. */
    size_t optional_options; /* So many, from the first, may go unread. */
    bool is_program;         /* It has a `main` in place of an executor. */
    ws_texts arguments;      /* For that `main`. */
    bool ignore_races;
} ws_target;

/* How a loaded target is run. */
typedef struct {
    void (*begin)(const ws_scenario *scenario); /* Begins the world. */
    bool (*resolve_stall)(void); /* When no thread can run. Returns false for a deadlock. */
} ws_target_driver;

/* Loads and checks it, its options too. The target must outlast the process's runs. */
ws_status ws_target_load(const ws_target *target);

/* Refuses a scenario of which the loaded executor could run nothing. */
ws_status ws_target_check_can_run(const ws_scenario *scenario);

const ws_target *ws_loaded_target(void);
const ws_target_driver *ws_loaded_driver(void);
const char *ws_loaded_path(void);

/* Whether a run can have more than one thread. */
bool ws_target_has_threads(void);

extern const char *const ws_flag_names[8]; /* By bit. */

bool ws_target_is_built_in(const char *name);

/* Sorted. The caller frees each name, and the items. */
ws_name_list ws_built_in_names(void);

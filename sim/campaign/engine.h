/* How each fuzzing engine is started on the loaded target, and where it leaves things. */
#pragma once

#include "core/status.h"

#include <sys/types.h>

typedef enum { WS_LIBFUZZER, WS_AFL, WS_ENGINES } ws_engine;

extern const char *const ws_engine_names[WS_ENGINES];

/* One process of an engine. */
typedef struct {
    ws_engine engine;
    const char *workshop; /* A scratch folder with the starting inputs under `seeds`. */
    const char *board;    /* The path of a ws_fuzz_board. */
    size_t job;
    uint64_t seed;
} ws_engine_job;

ws_status ws_engine_check_installed(ws_engine engine);

/* It gets a process group of its own, and ends when this process does. */
pid_t ws_engine_start(const ws_engine_job *job);

/* The caller frees these. */
char *ws_engine_corpus(const ws_engine_job *job);
char *ws_engine_last_words(const ws_engine_job *job);

/* Of an AFL++ that has ended: the share of its map that repeats, in percent. Otherwise 0. */
double ws_engine_stability(const ws_engine_job *job);

/* Between the race check and the words for what it finds. */
#pragma once

#include "world/race.h"
#include "world/vector_clock.h"

/* An access in one word: a bit for each byte of the cell, its kind, and its thread's stamp. */
enum { BYTES = 0xff, WRITES = 1 << 8, PLAIN = 1 << 9, FREES = 1 << 10 };
enum { RACING = WRITES | PLAIN }; /* What a racing pair has between them. */

static WS_INLINE uint32_t thread_of(uint64_t access) {
    return (uint32_t)access >> WS_THREAD_SHIFT;
}

typedef struct {
    uintptr_t cell, caller;
    uint32_t thread;
} ws_access_site;

extern const ws_race_subject *ws_race_touched; /* During ws_race_touch. */
extern ws_access_site ws_race_watched;

void ws_race_keep_stack(uintptr_t address); /* At an access from the watched caller. */

/* Ends the run, unless the race is none. A cell has only the low half of `earlier_caller`. */
void ws_race_report(uintptr_t address, uint64_t earlier, uint32_t earlier_caller, uint64_t access,
                    uintptr_t caller);

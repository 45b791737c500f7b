/* Data races, by happens-before. Nothing is tracked until a second thread starts. */
#pragma once

#include "world/scheduler.h"

extern bool ws_race_tracking;

typedef enum { WS_ATOMIC_LOAD, WS_ATOMIC_STORE, WS_ATOMIC_UPDATE } ws_atomic_kind;

void ws_race_reset(void);
void ws_race_start_thread(ws_thread *thread);

/* These are for when ws_race_tracking. `order` is one of __ATOMIC_*. */
void ws_race_access(const void *address, size_t size, bool writes, uintptr_t caller);
void ws_race_atomic(const void *address, size_t size, ws_atomic_kind kind, int order,
                    uintptr_t caller);
void ws_race_fence(int order);
void ws_race_free(const void *address, size_t size, uintptr_t caller);

/* The words for a race on something other than the code's own bytes. */
typedef struct {
    const char *noun, *verbs[2], *remark; /* For a read, and a write. */
} ws_race_subject;

/* An access to such a thing, for which the byte at `token` stands. */
void ws_race_touch(const void *token, bool writes, const ws_race_subject *subject,
                   uintptr_t caller);

/* For an object with no room for a ws_handover. */
void ws_race_release_at(const void *address);
void ws_race_acquire_at(const void *address);

/* Has later runs keep the whole stack of the earlier access of the last race, which a cell lacks.
 */
void ws_race_watch_last(void);

void ws_race_forget(ws_range range); /* The memory is put to a new use. */

/* A plain access as a scheduling step. Where happens-before cannot be trusted, it finds a race with
 * a thread that stands just before a conflicting access. */
void ws_race_step_at_access(const void *address, size_t size, bool writes, uintptr_t caller);

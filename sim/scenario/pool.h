/* Records that last for one run at most, at fixed addresses. Zero-initialise a pool's other fields.
 */
#pragma once

#include "core/base.h"

enum { WS_RUN_SIZE_MIN = 100, WS_RUN_SIZE_DEFAULT = 1000000, WS_RUN_SIZE_MAX = 200000000 };

/* Each has its own addresses, the same in every process, since an executor may hash them. */
typedef enum {
    WS_POOL_TASKS,
    WS_POOL_WAKERS,
    WS_POOL_TIMERS,
    WS_POOL_CELLS,
    WS_POOL_RALLIES,
    WS_POOL_JOBS,
    WS_POOL_LOOP_TIMERS
} ws_pool_place;

typedef struct {
    ws_pool_place place;
    const char *what; /* For the message at the limit. */
    size_t size;
    char *base, *next, *end;
    void *freed;
} ws_pool;

/* The most records in a pool, from which a run's budget follows too. Set it before any run. */
extern uint64_t ws_run_size;

static inline void ws_pool_reset(ws_pool *pool) {
    pool->next = pool->base;
    pool->freed = NULL;
}

/* Maps more of the pool, or ends the run at its limit. */
void ws_pool_extend(ws_pool *pool);

/* The record's contents are undefined. */
static inline void *ws_pool_take(ws_pool *pool) {
    void *record = pool->freed;
    if (record) {
        pool->freed = *(void **)record;
        return record;
    }
    if (WS_UNLIKELY(pool->next == pool->end)) ws_pool_extend(pool);
    record = pool->next;
    pool->next += pool->size;
    return record;
}

/* Overwrites the record's first pointer. */
static inline void ws_pool_give(ws_pool *pool, void *record) {
    *(void **)record = pool->freed;
    pool->freed = record;
}

#include "scenario/pool.h"

#include "core/words.h"
#include "world/world.h"

uint64_t ws_run_size = WS_RUN_SIZE_DEFAULT;

WS_COLD void ws_pool_extend(ws_pool *pool) {
    if (pool->base) {
        ws_world_limit("more than %s %s in one run (--run-size raises the limit)",
                       ws_count_word(ws_run_size).text, pool->what);
        ws_die("a pool ran out outside a run");
    }
    pool->base = pool->next = ws_map(pool->size * ws_run_size, false);
    pool->end = pool->base + pool->size * ws_run_size;
}

#include "scenario/pool.h"

#include "core/words.h"
#include "world/space.h"
#include "world/world.h"

enum { FIRST_RECORDS = 4096, PLACE_BITS = 36 };

uint64_t ws_run_size = WS_RUN_SIZE_DEFAULT;

WS_COLD void ws_pool_extend(ws_pool *pool) {
    uintptr_t base = WS_SPACE_POOLS + ((uintptr_t)pool->place << PLACE_BITS);
    size_t records = (size_t)(pool->end - pool->base) / pool->size;
    if (records == ws_run_size) {
        ws_world_limit("more than %s %s in one run (--run-size raises the limit)",
                       ws_count_word(ws_run_size).text, pool->what);
        pool->next -= pool->size; /* On the host that returns, but the run is over. */
        return;
    }
    size_t wanted = WS_MIN(records + WS_MAX(records / 2, FIRST_RECORDS), ws_run_size);
    size_t mapped = WS_ROUND_UP(records * pool->size, WS_PAGE);
    size_t more = WS_ROUND_UP(wanted * pool->size, WS_PAGE) - mapped;
    if (more && !ws_space_map(base + mapped, more))
        ws_world_limit("the system has no room for %s %s", ws_count_word(wanted).text, pool->what);
    if (!pool->base) pool->base = pool->next = (char *)base;
    pool->end = pool->base + wanted * pool->size;
}

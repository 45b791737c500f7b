#include "world/race_report.h"

#include "world/fault.h"
#include "world/heap_fault.h"
#include "world/shadow.h"

#include <errno.h>

const ws_race_subject *ws_race_touched;
ws_access_site ws_race_watched;
static ws_access_site last_reported;
static ws_stack watched_stack;

void ws_race_watch_last(void) {
    ws_race_watched = last_reported;
}

WS_COLD void ws_race_keep_stack(uintptr_t address) {
    if (address / WS_CELL_BYTES == ws_race_watched.cell &&
        ws_threads.current == ws_race_watched.thread)
        watched_stack = ws_stack_here();
}

static const char *verb_for(uint64_t access) {
    static const char *const verbs[] = {"read it atomically", "wrote it atomically", "read it",
                                        "wrote it"};
    if (ws_race_touched) return ws_race_touched->verbs[(access & WRITES) != 0];
    return access & FREES ? "freed it" : verbs[(access & RACING) / WRITES];
}

WS_COLD void ws_race_report(uintptr_t address, uint64_t earlier, uint32_t earlier_caller,
                            uint64_t access, uintptr_t caller) {
    /* All simulated threads have errno at one address, though each has its own value. */
    if (address / WS_CELL_BYTES == (uintptr_t)&errno / WS_CELL_BYTES) return;
    ws_fault_set(WS_DATA_RACE, "", "Threads %u and %u use the same %s, and nothing orders them.%s",
                 thread_of(earlier), ws_threads.current,
                 ws_race_touched ? ws_race_touched->noun : "memory",
                 ws_race_touched ? ws_race_touched->remark : "");
    intptr_t distance = (int32_t)(earlier_caller - (uint32_t)caller);
    last_reported =
        (ws_access_site){address / WS_CELL_BYTES, caller + (uintptr_t)distance, thread_of(earlier)};
    ws_stack first = ws_stack_of_call(last_reported.caller);
    ws_stack second = ws_stack_of_call(caller);
    ws_fault_add_site(&first);
    ws_fault_add_site(&second);
    if (ws_world.explain) second = ws_stack_here();
    if (watched_stack.count && ws_race_watched.caller == last_reported.caller)
        first = watched_stack;
    ws_fault_add_line(&first, "thread %u %s", thread_of(earlier), verb_for(earlier));
    ws_fault_add_line(&second, "thread %u %s", ws_threads.current, verb_for(access));
    ws_fault_add_global(address);
    const ws_block *block = ws_arena_find(address);
    if (block) ws_heap_describe_origin(block);
    ws_world_stop(WS_STOP_FAULT);
}

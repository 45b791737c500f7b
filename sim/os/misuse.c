/* Uses of synchronisation objects that POSIX leaves undefined, and that glibc lets pass. */
#include "os/sync.h"
#include "world/fault.h"

/* A tombstone is the address of the call that destroyed it, with these bits on top. */
#define MARK ((uint64_t)0xdead << 48)

int ws_sync_destroy(void *object, uintptr_t caller) {
    ws_heap_check(object, "written to");
    ((ws_sync_object *)object)->tombstone = MARK | caller;
    return 0;
}

int ws_os_destroy(void *object) {
    return ws_sync_destroy(object, WS_CALLER);
}

WS_COLD void ws_sync_check_closely(const ws_sync_object *object, const char *what) {
    if ((object->tombstone ^ MARK) >> 48)
        ws_crash("uninitialised", "%s was used that was never initialised, or no longer exists.",
                 what);
    ws_stack destroyed = ws_stack_of_call(object->tombstone ^ MARK);
    ws_stack used = ws_stack_here();
    ws_fault_set(WS_USE_AFTER_FREE, "", "%s was used after it had been destroyed.", what);
    ws_fault_add_site(&destroyed);
    ws_fault_add_line(&used, "used");
    ws_fault_add_line(&destroyed, "destroyed");
    ws_world_stop(WS_STOP_FAULT);
}

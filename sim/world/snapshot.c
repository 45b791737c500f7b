#include "world/snapshot.h"

#include <string.h>

typedef struct {
    char *memory;
    const char *saved;
    size_t size;
    bool roots;
} region;

static WS_LIST(region) regions;

/* The linker defines these two. */
extern char run_state_start[] __asm__("__start_ws_run_state");
extern char run_state_end[] __asm__("__stop_ws_run_state");

void ws_snapshot_add(ws_range range, bool roots) {
    if (range.end <= range.start) return;
    size_t size = range.end - range.start;
    char *saved = memcpy(ws_alloc(size, 1), (char *)range.start, size);
    WS_PUSH(&regions, (region){(char *)range.start, saved, size, roots});
}

void ws_snapshot_add_run_state(void) {
    ws_snapshot_add((ws_range){(uintptr_t)run_state_start, (uintptr_t)run_state_end}, false);
}

void ws_snapshot_restore(void) {
    for (size_t i = 0; i < regions.count; i++)
        memcpy(regions.items[i].memory, regions.items[i].saved, regions.items[i].size);
}

void ws_snapshot_visit_roots(void (*visit)(ws_range)) {
    for (size_t i = 0; i < regions.count; i++) {
        uintptr_t start = (uintptr_t)regions.items[i].memory;
        if (regions.items[i].roots) visit((ws_range){start, start + regions.items[i].size});
    }
}

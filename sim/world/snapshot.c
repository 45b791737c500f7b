#include "world/snapshot.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* From this size on, a system call and a fault for each page that the run touches tend to cost less
 * than copying it all. */
enum { MAPPED_BYTES_LEAST = 512 * 1024 };

typedef struct {
    char *memory;
    const char *saved; /* NULL for a private mapping of a file that has the bytes. */
    size_t size;
} region;

static WS_LIST(region) regions;
static WS_LIST(ws_range) root_ranges;

/* The linker defines these two. */
extern char run_state_start[] __asm__("__start_ws_run_state");
extern char run_state_end[] __asm__("__stop_ws_run_state");

static void save_copy(uintptr_t start, uintptr_t end) {
    if (end <= start) return;
    char *saved = memcpy(ws_alloc(end - start, 1), (char *)start, end - start);
    WS_PUSH(&regions, (region){(char *)start, saved, end - start});
}

static bool save_as_mapping(char *pages, size_t size) {
    static const char zeros[WS_PAGE];
    int file = memfd_create("wakesim-snapshot", MFD_CLOEXEC);
    bool saved = file >= 0 && !ftruncate(file, (off_t)size);
    for (size_t at = 0; saved && at < size; at += WS_PAGE)
        if (memcmp(pages + at, zeros, WS_PAGE) != 0)
            saved = pwrite(file, pages + at, WS_PAGE, (off_t)at) == WS_PAGE;
    saved = saved &&
            mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) == pages;
    if (saved) WS_PUSH(&regions, (region){pages, NULL, size});
    close(file);
    return saved;
}

void ws_snapshot_add(ws_range range, bool roots) {
    if (roots) WS_PUSH(&root_ranges, range);
    ws_range pages = {WS_ROUND_UP(range.start, WS_PAGE), range.end & ~(WS_PAGE - 1)};
    if (pages.end >= pages.start + MAPPED_BYTES_LEAST &&
        save_as_mapping((char *)pages.start, pages.end - pages.start)) {
        save_copy(range.start, pages.start);
        range.start = pages.end;
    }
    save_copy(range.start, range.end);
}

void ws_snapshot_add_run_state(void) {
    save_copy((uintptr_t)run_state_start, (uintptr_t)run_state_end);
}

void ws_snapshot_restore(void) {
    for (const region *at = regions.items, *end = at ? at + regions.count : at; at != end; at++) {
        if (WS_LIKELY(at->saved))
            memcpy(at->memory, at->saved, at->size);
        else
            WS_ASSERT(!madvise(at->memory, at->size, MADV_DONTNEED));
    }
}

void ws_snapshot_visit_roots(void (*visit)(ws_range)) {
    for (size_t i = 0; i < root_ranges.count; i++) visit(root_ranges.items[i]);
}

#include "world/space.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Below wherever the kernel may start its downward search for room. */
#define FIXED_FLOOR ((uintptr_t)0x6e0000000000)
#define NEAR_FLOOR_UNIT (64 * WS_MIB)

static WS_LIST(ws_range) plugs;

bool ws_space_map(uintptr_t address, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    void *pages = mmap((void *)address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages != MAP_FAILED && pages != (void *)address) munmap(pages, bytes);
    return pages == (void *)address;
}

static uintptr_t reserve(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? 0 : (uintptr_t)pages;
}

/* Where address space is rationed, a round address close by fixes at least the low bits. */
static uintptr_t choose_floor(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY) return FIXED_FLOOR;
    uintptr_t lowest = reserve(NEAR_FLOOR_UNIT);
    if (!lowest) return UINTPTR_MAX;
    munmap((void *)lowest, NEAR_FLOOR_UNIT);
    return lowest & ~(NEAR_FLOOR_UNIT - 1);
}

void ws_space_steer(void) {
    WS_RESERVE(&plugs, 256);
    uintptr_t floor = choose_floor();
    /* Plugs every gap above the floor, the largest first. */
    for (size_t bytes = (size_t)1 << 44; bytes >= WS_PAGE && plugs.count < plugs.capacity;) {
        uintptr_t start = reserve(bytes);
        if (start >= floor) {
            WS_PUSH(&plugs, (ws_range){start, start + bytes});
        } else {
            if (start) munmap((void *)start, bytes);
            bytes /= 2;
        }
    }
}

void ws_space_release(void) {
    for (size_t i = 0; i < plugs.count; i++)
        munmap((void *)plugs.items[i].start, plugs.items[i].end - plugs.items[i].start);
    plugs.count = 0;
}

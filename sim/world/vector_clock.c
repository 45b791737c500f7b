#include "world/vector_clock.h"

#include "world/race.h"
#include "world/world.h"

#include <string.h>

enum { LANES = 4, TIMES_MAX = 1 << 25 };

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t)), may_alias));

ws_vector_clock_pool ws_vector_clocks;

static void make_room(size_t count, size_t width) {
    if (count * width > TIMES_MAX) ws_world_limit("the race check ran out of room for clocks");
    WS_RESERVE(&ws_vector_clocks.times, count * width);
}

static ws_handover new_clock(void) {
    make_room(ws_vector_clocks.count + 1, ws_vector_clocks.width);
    int32_t *times = ws_vector_clock(ws_vector_clocks.count);
    *(lanes *)times = (lanes){0};
    if (ws_vector_clocks.width > LANES) memset(times, 0, ws_vector_clocks.width * sizeof *times);
    return ws_vector_clocks.count++;
}

void ws_vector_clocks_begin(void) {
    ws_vector_clocks.width = LANES;
    ws_vector_clocks.count = 0;
    new_clock(); /* Number 0 stays all zero. */
}

void ws_vector_clocks_widen(uint32_t thread_count) {
    size_t width = ws_vector_clocks.width;
    if (thread_count <= width) return;
    make_room(ws_vector_clocks.count, 2 * width);
    int32_t *times = ws_vector_clocks.times.items;
    for (size_t i = ws_vector_clocks.count; i-- > 0;) {
        memmove(times + 2 * i * width, times + i * width, width * sizeof *times);
        memset(times + (2 * i + 1) * width, 0, width * sizeof *times);
    }
    ws_vector_clocks.width *= 2;
}

/* Handovers live in simulated memory, so they may hold anything. */
static WS_INLINE lanes *writable(ws_handover *clock) {
    if (WS_UNLIKELY(*clock - 1 >= ws_vector_clocks.count - 1)) *clock = new_clock();
    return (lanes *)ws_vector_clock(*clock);
}

WS_INLINE void ws_vector_clock_join(ws_handover *into, ws_handover from) {
    if (from >= ws_vector_clocks.count) return;
    lanes *to = writable(into);
    const lanes *other = (const lanes *)ws_vector_clock(from);
    for (uint32_t i = 0, count = ws_vector_clocks.width / LANES; i < count; i++) {
        lanes later = other[i] > to[i];
        to[i] = (other[i] & later) | (to[i] & ~later);
    }
}

void ws_vector_clock_copy(ws_handover *into, ws_handover from) {
    lanes *to = writable(into);
    const lanes *other = (const lanes *)ws_vector_clock(from);
    to[0] = other[0];
    if (ws_vector_clocks.width > LANES) memcpy(to, other, ws_vector_clocks.width * sizeof(int32_t));
}

WS_INLINE void ws_handover_release(ws_handover *handover) {
    if (!ws_race_tracking) return;
    ws_vector_clock_join(handover, ws_self->clock);
    ws_vector_clock(ws_self->clock)[ws_self->number]++;
}

WS_INLINE void ws_handover_acquire(const ws_handover *handover) {
    if (ws_race_tracking) ws_vector_clock_join(&ws_self->clock, *handover);
}

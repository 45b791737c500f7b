#include "world/vector_clock.h"

#include "world/race.h"
#include "world/world.h"

#include <string.h>

enum { LANES = 4, GROUPS_MAX = 1 << 23 };

/* A clock is a row of these. It is only ever written a whole group at a time, since loading a group
 * just after storing one lane of it would stall. */
typedef int32_t group __attribute__((vector_size(LANES * sizeof(int32_t)), may_alias));

static WS_LIST(group) pool;
static uint32_t width; /* In groups. */
static uint32_t clock_count;

static WS_INLINE group *row(ws_handover clock) {
    return pool.items + (size_t)clock * width;
}

/* Makes room, which may move every clock. */
WS_NOINLINE static void lay_out(size_t count, uint32_t new_width) {
    if (count * new_width > GROUPS_MAX) ws_world_limit("the race check ran out of room for clocks");
    WS_RESERVE(&pool, count * new_width);
    for (size_t i = new_width == width ? 0 : clock_count; i-- > 0;) {
        memmove(pool.items + i * new_width, pool.items + i * width, width * sizeof(group));
        memset(pool.items + i * new_width + width, 0, (new_width - width) * sizeof(group));
    }
    width = new_width;
    for (uint32_t i = 0; i < ws_threads.started; i++)
        ws_thread_table[i].times = (int32_t *)row(ws_thread_table[i].clock);
}

WS_NOINLINE static ws_handover new_clock(void) {
    if ((size_t)(clock_count + 1) * width > pool.capacity) lay_out(clock_count + 1, width);
    group *times = row(clock_count);
    times[0] = (group){0};
    if (width > 1) memset(times, 0, width * sizeof *times);
    return clock_count++;
}

/* Handovers live in simulated memory, so they may hold anything. */
static WS_INLINE group *writable(ws_handover *clock) {
    if (WS_UNLIKELY(*clock - 1 >= clock_count - 1)) *clock = new_clock();
    return row(*clock);
}

static WS_INLINE group later_of(group a, group b) {
    group mask = a > b;
    return (a & mask) | (b & ~mask);
}

WS_NOINLINE static void join_rest(group *to, const group *from) {
    for (uint32_t i = 1, count = width; i < count; i++) to[i] = later_of(to[i], from[i]);
}

static WS_INLINE void join(group *to, const group *from) {
    bool wide = width > 1;
    to[0] = later_of(to[0], from[0]);
    if (WS_UNLIKELY(wide)) join_rest(to, from);
}

static WS_INLINE void tick(ws_thread *thread) {
    static const group units[LANES] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    ((group *)thread->times)[thread->number / LANES] += units[thread->number % LANES];
    thread->stamp += (uint64_t)1 << WS_TIME_SHIFT;
}

static void give_clock(ws_thread *thread) {
    thread->clock = new_clock();
    thread->stamp = thread->number << WS_THREAD_SHIFT;
    thread->times = (int32_t *)row(thread->clock);
    tick(thread);
}

void ws_vector_clocks_add_thread(ws_thread *thread) {
    if (thread->number == 1) {
        width = 1;
        clock_count = 0;
        new_clock(); /* Number 0 stays all zero. */
        give_clock(ws_self);
    }
    if (thread->number >= width * LANES) lay_out(clock_count, 2 * width);
    give_clock(thread);
    ws_handover_release(&thread->clock);
}

void ws_vector_clock_join(ws_handover *into, ws_handover from) {
    group *to = writable(into);
    join(to, row(from));
}

WS_INLINE void ws_handover_release(ws_handover *handover) {
    if (!ws_race_tracking) return;
    ws_thread *self = ws_self;
    group *to = writable(handover);
    join(to, (const group *)self->times);
    tick(self);
}

WS_INLINE void ws_handover_replace(ws_handover *handover) {
    if (!ws_race_tracking) return;
    group *to = writable(handover);
    ws_thread *self = ws_self;
    if (WS_UNLIKELY(width > 1))
        memcpy(to, self->times, width * sizeof *to);
    else
        *to = *(const group *)self->times;
    tick(self);
}

WS_INLINE void ws_handover_acquire(const ws_handover *handover) {
    if (ws_race_tracking && *handover < clock_count) join((group *)ws_self->times, row(*handover));
}

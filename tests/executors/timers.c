/* An event loop with its own timers, in a binary heap on the monotonic clock. It looks at them
 * every 61 polls, and whenever nothing is ready. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(milliseconds) X(cached_clock) X(block_on_only) X(never_parks)                                \
    X(rounds_down) X(cached_clock_undeclared) X(fires_only_when_idle) X(tie_replaces)              \
    X(sift_ignores_right) X(zero_means_never) X(parks_until_last) X(destroy_forgets_heap)
// clang-format on
#include "../../executors/job_waker.h"
#include "variant.h"

#include <time.h>

enum { POLLS_PER_TURN = 61, MILLISECOND = 1000000, SECOND = 1000000000 };

typedef struct {
    uint64_t deadline_ns;
    ws_waker waker;
} timer;

static timer *heap;
static size_t count, capacity;
static uint64_t turn_began_ns;
static unsigned polls_this_turn;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static uint64_t deadline_after(uint64_t delay_ns) {
    bool cached = WITH(cached_clock) || WITH(cached_clock_undeclared);
    uint64_t exact_ns = (cached ? turn_began_ns : now_ns()) + delay_ns;
    if (WITH(rounds_down)) return exact_ns / MILLISECOND * MILLISECOND;
    if (!WITH(milliseconds) && !WITH(tie_replaces)) return exact_ns;
    return (exact_ns + MILLISECOND - 1) / MILLISECOND * MILLISECOND;
}

static void wake_after(void *self, uint64_t delay_ns, ws_waker waker) {
    (void)self;
    timer added = {deadline_after(delay_ns), waker};
    bool ignored = WITH(zero_means_never) && delay_ns == 0;
    /* As in a map whose key is the deadline. */
    for (size_t i = 0; WITH(tie_replaces) && i < count && !ignored; i++) {
        if (heap[i].deadline_ns != added.deadline_ns) continue;
        waker = heap[i].waker;
        heap[i] = added;
        ignored = true;
    }
    if (ignored) {
        waker.vtable->drop(waker.data);
        return;
    }
    if (count == capacity) heap = reallocarray(heap, capacity = 2 * capacity + 4, sizeof *heap);
    size_t at = count++;
    for (; at && heap[(at - 1) / 2].deadline_ns > added.deadline_ns; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static ws_waker pop_earliest(void) {
    ws_waker earliest = heap[0].waker;
    timer last = heap[--count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && !WITH(sift_ignores_right))
            child += heap[child + 1].deadline_ns < heap[child].deadline_ns;
        if (heap[child].deadline_ns >= last.deadline_ns) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return earliest;
}

static void begin_turn(void) {
    turn_began_ns = now_ns();
    polls_this_turn = 0;
    while (count && heap[0].deadline_ns <= turn_began_ns) {
        ws_waker due = pop_earliest();
        due.vtable->wake(due.data);
    }
}

static inline void schedule(job *it) {
    push_back(it);
}

static inline bool poll_next(executor *self) {
    bool turn_is_over = ++polls_this_turn == POLLS_PER_TURN && !WITH(fires_only_when_idle);
    if (turn_is_over || STAILQ_EMPTY(&self->ready)) begin_turn();
    return take_turn(pop_front(self));
}

static void run(void *self) {
    begin_turn();
    local_run(self);
}

static void park(void) {
    if (WITH(never_parks)) return;
    if (!count) {
        pause();
        return;
    }
    uint64_t until_ns = heap[WITH(parks_until_last) ? count - 1 : 0].deadline_ns;
    struct timespec until = {(time_t)(until_ns / SECOND), (long)(until_ns % SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void block_on(void *self, ws_task *root) {
    job *it = admit(self, root);
    begin_turn();
    while (it->task)
        if (!poll_next(self)) park();
    job_release(it);
}

static void destroy(void *self) {
    local_destroy(self);
    while (count) {
        ws_waker unfired = pop_earliest();
        unfired.vtable->drop(unfired.data);
    }
    if (!WITH(destroy_forgets_heap)) free(heap);
    heap = NULL;
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {LOCAL_EXECUTOR, .name = "timers", .wake_after = wake_after,
                                .fairness = WS_FAIR_ROUND_ROBIN};
    choose_variants();
    table.run = WITH(block_on_only) ? NULL : run;
    table.block_on = block_on;
    table.destroy = destroy;
    if (WITH(cached_clock)) table.flags |= WS_CACHED_CLOCK;
    return &table;
}

#include "scenario/timer_queue.h"

#include "core/random.h"
#include "support/test.h"

enum { TIMERS = 300 };

static uint64_t deadlines[TIMERS]; /* WS_NEVER for one that is not queued. */

static uint64_t *earliest(void) {
    uint64_t *best = deadlines;
    for (size_t i = 1; i < TIMERS; i++) best = deadlines[i] < *best ? &deadlines[i] : best;
    return *best == WS_NEVER ? NULL : best;
}

TEST(timers_leave_by_deadline_and_then_in_order_of_setting) {
    static ws_timer_queue queue;
    for (uint64_t seed = 0; seed < 100; seed++) {
        ws_random random = {seed};
        ws_timer_queue_reset(&queue);
        for (size_t i = 0; i < TIMERS; i++) deadlines[i] = WS_NEVER;
        for (size_t set = 0; set < TIMERS || earliest();) {
            if (set < TIMERS && (!earliest() || ws_random_below(&random, 5) < 2 + seed % 3)) {
                deadlines[set] = set / 2 + ws_random_below(&random, 1 + (uint32_t)seed);
                ws_timer_queue_push(&queue, (ws_queued_timer){deadlines[set], &deadlines[set]});
                set++;
            } else {
                uint64_t *expected = earliest();
                assert_ptr_equal(ws_timer_queue_pop(&queue), expected);
                if (expected) *expected = WS_NEVER;
            }
            assert_ptr_equal(queue.first.timer, earliest());
        }
        assert_int_equal(queue.first.deadline_ns, WS_NEVER);
    }
}

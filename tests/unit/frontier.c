#include "../../fuzz/frontier.h"

#include "support/test.h"

#include <string.h>

static ws_random chance;

/* A run of the input `text` that reaches block 1, and `block` so many times. */
static void note(const char *text, size_t block, uint8_t times, uint64_t events) {
    uint8_t code[WS_CODE_COUNTERS] = {0, 1};
    code[block] = times;
    ws_frontier_note(code, (ws_bytes){(const uint8_t *)text, strlen(text) + 1}, events, &chance);
}

static unsigned picks_of(const char *text) {
    unsigned count = 0;
    for (int i = 0; i < 64; i++) count += !strcmp((const char *)ws_frontier_pick().bytes, text);
    return count;
}

TEST(the_cheapest_way_to_the_rarest_code_is_picked_until_it_has_had_its_time) {
    assert_false(ws_frontier_exists());
    for (int i = 0; i < 1000; i++) note("common", 9, 1, 100);
    note("rare and dear", WS_CODE_COUNTERS - 1, 1, 2000);
    note("rare", WS_CODE_COUNTERS - 1, 1, 10);
    assert_int_equal(picks_of("rare"), 64);

    for (int i = 0; i < 5000; i++) note("rare", WS_CODE_COUNTERS - 1, 1, 10);
    assert_int_equal(picks_of("common"), 64);

    note("once more round the loop", 9, 2, 100000);
    assert_in_range(picks_of("once more round the loop"), 0, 8);
    note("twice more", 9, 3, 10);
    assert_in_range(picks_of("twice more"), 56, 64);
}

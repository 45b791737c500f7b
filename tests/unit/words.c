#include "core/words.h"
#include "support/test.h"

TEST(durations_parse_back_from_their_words) {
    const uint64_t samples[] = {0, 1, 999, 20 * WS_US, 1500 * WS_MS, 3600 * WS_SECOND + 1};
    for (size_t i = 0; i < WS_COUNT(samples); i++) {
        uint64_t parsed_ns = WS_NEVER;
        assert_int_equal(ws_parse_duration(ws_duration_word(samples[i]).text, &parsed_ns), WS_OK);
        assert_int_equal(parsed_ns, samples[i]);
    }
}

TEST(a_number_that_overflows_is_refused) {
    uint64_t number = 0;
    assert_int_equal(ws_parse_number("18446744073709551616", 0, UINT64_MAX, &number), WS_ERR_INPUT);
    assert_contains(ws_error_message(), "not a whole number");
}

TEST(a_typo_gets_the_nearest_name) {
    const char *const names[] = {"yield", "spawn", "sleep"};
    assert_contains(ws_suggest("spwan", names, WS_COUNT(names)).text, "'spawn'");
    assert_string_equal(ws_suggest("unrelated", names, WS_COUNT(names)).text, "");
}

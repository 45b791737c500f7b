/* What a seed means. If these change, raise WS_GENERATOR_VERSION with them. */
#include "support/test.h"

static void assert_hash(const char *executor, const char *option, const char *hash) {
    test_result campaign =
        WAKESIM("check", executor, "--runs", "2000", "--json", option ? "-o" : NULL, option);
    assert_int_equal(number_field(campaign.json, "generator"), 1);
    assert_string_equal(text_field(campaign.json, "hash"), hash);
}

TEST(seeds_mean_what_they_did) {
    assert_hash("fifo", NULL, "016a47f43b53cd43");
    assert_hash("lifo-slot", "cap=0", "ab6473be3b15074e");
    assert_hash(build_path("tests/executors/timers.so"), NULL, "f527aa97158a7de3");
}

/* Users keep these in baselines, so they outlast generator versions too. */
TEST(fingerprints_are_what_they_were) {
    static const char *const known[][2] = {{"front-requeue", "7777f4ed5f36c230"},
                                           {"shared-flag", "7a34d391ff4713cd"},
                                           {"busy-poll", "a85f6c7119b4a864"}};
    for (size_t i = 0; i < WS_COUNT(known); i++) {
        test_result campaign = WAKESIM("check", known[i][0], "--runs", "500", "--json");
        assert_string_equal(text_field(finding_at(campaign, 0), "fingerprint"), known[i][1]);
    }
}

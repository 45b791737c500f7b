#include "support/verdict.h"

TEST(correct_threading_raises_no_alarm) {
    assert_correct_rows("manifest-threads.tsv");
}

TEST(each_race_is_caught_once_and_shrunk) {
    assert_faulty_rows("manifest-threads.tsv", 50000);
}

#include "support/verdict.h"

TEST(odd_habits_raise_no_alarm) {
    assert_correct_rows("manifest.tsv");
}

TEST(each_slip_is_caught_once_and_shrunk) {
    assert_faulty_rows("manifest.tsv", 100000);
}

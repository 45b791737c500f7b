#include "support/test.h"

#include <stdlib.h>

/* It shows only while both workers take turns, so every failing run has thousands of switches. */
TEST(starvation_among_busy_workers_is_shrunk) {
    setenv("WAKESIM_BUILD", build_path(""), 1);
    assert_status(RUN(source_path("scripts/lib/rust-adapter"), "tokio-multi", "1.28.2", "t.so"), 0);
    write_file("busy.wks", "task a; yield 3; pingpong until e; task b; yield; pingpong until e\n"
                           "task c; yield 9; pingpong until e; task d; yield until e; yield\n"
                           "task f; wait e; spawn g; task g; yield 2\n");
    test_result result = WAKESIM("check", "t.so", "busy.wks", "--runs", "2000", "--only",
                                 "starvation", "--fail-fast", "--json");
    assert_string_equal(finding_kinds(result), "starvation");
    assert_in_range(number_field(finding_at(result, 0), "statements"), 2, 4);
}

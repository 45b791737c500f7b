/* Each trace in corpus/regressions is named for the slip that it shows, in deep.c or lending.c of
 * tests/executors/instrumented. Only the finding counts, since a run's hash may change with the
 * simulator. */
#include "support/test.h"

#include <glob.h>
#include <string.h>

TEST(each_trace_shows_its_slip_and_passes_without_it) {
    glob_t traces;
    assert_int_equal(glob(source_path("corpus/regressions/*.wkt"), 0, NULL, &traces), 0);
    assert_true(traces.gl_pathc >= 16);
    for (size_t i = 0; i < traces.gl_pathc; i++) {
        const char *path = traces.gl_pathv[i];
        const char *deep =
            build_path(strstr(read_file(path), "/lending.so") ? "tests/executors/lending.so"
                                                              : "tests/executors/deep.so");
        test_result faulty = WAKESIM("replay", path, "--executor", deep, "--exact", "--json");
        assert_status(faulty, 1);
        assert_contains("reproduced still-fails", text_field(faulty.json, "status"));
        assert_status(WAKESIM("replay", path, "--executor", deep, "--exact", "-o", "with=nothing"),
                      0);
    }
    globfree(&traces);
}

TEST(the_deep_executors_are_correct_as_they_stand) {
    assert_status(WAKESIM("check", build_path("tests/executors/lending.so"), "--runs", "3000"), 0);
    assert_status(WAKESIM("check", build_path("tests/executors/deep.so"), "--runs", "3000"), 0);
}

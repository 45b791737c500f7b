#include "support/verdict.h"

static bool gives(const char *executor, const char *option, const char *findings, uint64_t runs) {
    return verdict_holds((test_verdict){.executor = executor,
                                        .options = {option},
                                        .findings = findings,
                                        .runs = runs,
                                        .tasks_max = 3,
                                        .statements_max = 6});
}

TEST(the_correct_ones_are_clean) {
    assert_true(gives("fifo", NULL, "-", 10000000));
    assert_true(gives("lifo-slot", NULL, "-", 1000000));
}

TEST(work_stealing_is_clean) {
    assert_true(gives("work-stealing", NULL, "-", 1000000));
    assert_true(gives("work-stealing", "workers=1", "-", 100000));
    assert_true(gives("work-stealing", "workers=4", "-", 100000));
}

TEST(the_faulty_ones_give_exactly_their_findings) {
    const char *const rows[][3] = {{"fifo", "cancel=leak", "missing-drop"},
                                   {"front-requeue", NULL, "starvation"},
                                   {"shared-flag", NULL, "busy-spin,lost-wakeup"},
                                   {"shared-flag", "clear=poll", "lost-wakeup"},
                                   {"busy-poll", NULL, "busy-spin"},
                                   {"lifo-slot", "cap=0", "starvation"}};
    size_t wrong = 0;
    for (size_t i = 0; i < WS_COUNT(rows); i++)
        wrong += !gives(rows[i][0], rows[i][1], rows[i][2], 100000);
    assert_int_equal(wrong, 0);
}

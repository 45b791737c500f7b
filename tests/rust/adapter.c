#include "support/test.h"

#include <stdlib.h>

static void start_adapter(const char *edit) {
    assert_status(WAKESIM("new", "it's mine", "--lang", "rust"), WS_EXIT_CLEAN);
    assert_status(RUN("sed", "-i", edit, "it's mine/src/lib.rs"), 0);
}

static test_result cargo_test(void) {
    setenv("WAKESIM", build_path("wakesim"), 1);
    return RUN("cargo", "test", "--lib", "--manifest-path", "it's mine/Cargo.toml");
}

TEST(the_template_passes_its_own_test) {
    start_adapter("");
    test_result tested = cargo_test();
    assert_status(tested, 0);
    assert_contains(tested.out, "1 passed");
    test_result linted = RUN("cargo", "clippy", "--all-targets", "--manifest-path",
                             "it's mine/Cargo.toml", "--", "-Dwarnings");
    assert_status(linted, 0);
}

/* The edit that docs/rust.md suggests. */
TEST(one_edit_fails_that_test_with_the_report) {
    start_adapter("/queued.store(false/d");
    test_result tested = cargo_test();
    assert_int_not_equal(tested.status, 0);
    assert_contains(tested.out, "lost-wakeup");
    assert_contains(tested.out, "wakesim replay");
}

TEST(a_panic_in_a_hook_is_a_crash) {
    start_adapter("s/job.cancelled.store(true, SeqCst);/let _held = self.tasks.borrow(); "
                  "self.poll(job);/");
    assert_status(WAKESIM("build", "it's mine/Cargo.toml", "--plain"), WS_EXIT_CLEAN);
    test_result checked = WAKESIM("check", "it's mine.so", "--runs", "500");
    assert_status(checked, WS_EXIT_FINDINGS);
    assert_contains(checked.out, "already borrowed");
}

TEST(flags_that_would_share_an_unshareable_executor_do_not_compile) {
    start_adapter("s/Flag::RemoteWake/Flag::RemoteSpawn/");
    test_result built = WAKESIM("build", "it's mine", "--out", "mine.so");
    assert_status(built, WS_EXIT_USAGE);
    assert_contains(built.err, "the executor must be Sync");
    assert_false(file_exists("mine.so"));
}

TEST(the_crate_works_as_a_git_dependency) {
    const char *commit = "git init -q origin && cp -r \"$0\" origin && cd origin && git add . && "
                         "git -c user.name=test -c user.email=test@localhost commit -qm copy";
    assert_status(RUN("sh", "-c", commit, source_path("executors")), 0);
    start_adapter("");
    const char *use = "rm -r wakesim && sed -i \"s|path = .*|git = 'file://$0' }|\" Cargo.toml";
    char *origin = test_keep(realpath("origin", NULL));
    setenv("CARGO_HOME", test_format("%s-cache", origin), 1);
    assert_status(RUN("env", "-C", "it's mine", "sh", "-c", use, origin), 0);
    test_result built = WAKESIM("build", "it's mine", "--out", "mine.so");
    assert_status(built, WS_EXIT_CLEAN);
    assert_lacks(built.err, "warning");
    assert_status(WAKESIM("check", "mine.so", "--runs", "500"), WS_EXIT_CLEAN);
}

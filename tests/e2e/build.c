#include "support/test.h"

#include <stdlib.h>

static const char counter[] = "#include <stdatomic.h>\n"
                              "#include <wakesim.h>\n"
                              "atomic_int count;\n"
                              "int main(void) { count++; }\n";

static const char *symbols_of(const char *path) {
    test_result symbols = RUN("readelf", "--wide", "--dynamic", "--dyn-syms", path);
    assert_status(symbols, 0);
    return symbols.out;
}

TEST(instruments_by_default_without_linking_a_sanitizer) {
    test_result built = WAKESIM("build", write_file("src/counter.c", counter), "--json");
    assert_status(built, WS_EXIT_CLEAN);
    assert_string_equal(text_field(built.json, "out"), "counter.so");
    const char *symbols = symbols_of("counter.so");
    assert_contains(symbols, "UND __tsan_atomic32_fetch_add");
    assert_contains(symbols, "UND __sanitizer_cov_trace_pc");
    assert_contains(symbols, " main\n");
    assert_lacks(symbols, "libtsan");
}

TEST(a_fence_draws_no_warning) {
    test_result built =
        WAKESIM("build",
                write_file("a.cpp", "#include <atomic>\nint main() { "
                                    "std::atomic_thread_fence(std::memory_order_seq_cst); }\n"),
                "--", "-Werror");
    assert_status(built, WS_EXIT_CLEAN);
    assert_string_equal(built.err, "");
}

TEST(plain_leaves_instrumentation_out) {
    assert_status(WAKESIM("build", write_file("a.c", counter), "--plain", "--out", "new/b.so"), 0);
    assert_lacks(symbols_of("new/b.so"), "__tsan");
    assert_lacks(symbols_of("new/b.so"), "__sanitizer");
}

TEST(mixes_languages_and_passes_flags_on) {
    write_file("a b/$(x).c", "int answer(void) { return ANSWER; }\n");
    write_file("a b/main.cpp", "extern \"C\" int answer();\nint main() { throw answer(); }\n");
    test_result built = WAKESIM("build", "a b/$(x).c", "a b/main.cpp", "--out", "it's.so", "--",
                                "-DANSWER=6 * 7", "-ldl");
    assert_status(built, WS_EXIT_CLEAN);
    assert_contains(built.out, "wakesim check ./'it'\\''s.so'");
    assert_contains(symbols_of("it's.so"), "libstdc++");
}

TEST(honours_a_compiler_with_arguments) {
    write_file("a.c", "int FROM_CC(void) { return 0; }\n");
    setenv("CC", "cc -DFROM_CC=renamed", 1);
    assert_status(WAKESIM("build", "a.c"), WS_EXIT_CLEAN);
    assert_contains(symbols_of("a.so"), " renamed\n");

    setenv("CC", "no-such-compiler", 1);
    test_result missing = WAKESIM("build", "a.c");
    assert_status(missing, WS_EXIT_USAGE);
    assert_contains(missing.err, "cannot run no-such-compiler");
}

TEST(a_failed_build_keeps_the_old_file_and_leaves_no_other) {
    write_file("a.so", "old");
    test_result failed = WAKESIM("build", write_file("a.c", "\nint broken(;\n"), "--json");
    assert_status(failed, WS_EXIT_USAGE);
    assert_contains(failed.err, "a.c:2");
    assert_string_equal(failed.out, "");
    assert_string_equal(read_file("a.so"), "old");
    assert_string_equal(RUN("ls", "-A").out, "a.c\na.so\n");
}

TEST(refuses_bad_files_by_name) {
    write_file("a.c", counter);
    write_file("lib.so", "");
    const char *const cases[][3] = {{"missing.c", "a.so", "missing.c: No such file"},
                                    {write_file("notes.txt", ""), "a.so", "notes.txt: not a .c"},
                                    {"a.c", "a.c", "named like a source file"},
                                    {"lib.so", "./lib.so", "also an input"},
                                    {"a.c", ".", "not an ordinary file"}};
    for (size_t i = 0; i < WS_COUNT(cases); i++) {
        test_result refused = WAKESIM("build", cases[i][0], "--out", cases[i][1]);
        assert_status(refused, WS_EXIT_USAGE);
        assert_contains(refused.err, cases[i][2]);
    }
    assert_string_equal(read_file("a.c"), counter);
}

/* An installed wakesim, as its users meet it. scripts/check-install has the slow trials. */
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#define SHELL(line) RUN("sh", "-ec", line)

/* Installs to one place and moves that to another, which it returns and puts on the path. Naming
 * the component leaves the manifest of a real installation alone. */
static const char *install(const char *folder) {
    const char *here = test_keep(getcwd(NULL, 0));
    unsetenv("DESTDIR");
    assert_status(RUN("cmake", "--install", build_path(""), "--component", "Unspecified",
                      "--prefix", test_format("%s/first", here)),
                  0);
    assert_int_equal(rename("first", folder), 0);
    const char *prefix = test_format("%s/%s", here, folder);
    setenv("PATH", test_format("%s/bin:%s", prefix, getenv("PATH")), 1);
    return prefix;
}

TEST(a_moved_prefix_works_and_names_no_folder_of_ours) {
    const char *prefix = install("moved prefix");
    assert_status(RUN("grep", "-rIlF", "--exclude-dir=doc", "-e", TEST_SOURCE_FOLDER "/sim", "-e",
                      TEST_BUILD_FOLDER "/", prefix),
                  1);
    assert_status(SHELL("wakesim new mine; sed -i '/state == POLLING/d' mine/executor.c\n"
                        "wakesim build mine/executor.c --out mine.so"),
                  0);
    assert_string_equal(
        finding_kinds(RUN("wakesim", "check", "./mine.so", "--runs", "300", "--json")),
        "lost-wakeup");
    assert_status(SHELL("wakesim replay wakesim-out/*.wkt"), WS_EXIT_FINDINGS);
    assert_status(SHELL("wakesim view wakesim-out/*.wkt --html bug.html"), WS_EXIT_CLEAN);
    assert_status(SHELL("wakesim compare fifo lifo-slot --workload fan-out --runs 5"), 0);
    assert_int_equal(access("moved prefix/lib/wakesim/rustc-wrapper", X_OK), 0);
    assert_contains(RUN("zcat", "moved prefix/share/man/man1/wakesim.1.gz").out, ".TH WAKESIM");
}

TEST(a_project_finds_the_cmake_package) {
    const char *prefix = install("moved prefix");
    assert_status(RUN("cp", "-r", source_path("tests/consumer"), "my project"), 0);
    assert_status(SHELL("cd 'my project'; wakesim new .; wakesim run shared-flag gate.wks "
                        "--save lost.wkt"),
                  WS_EXIT_FINDINGS);
    assert_status(RUN("cmake", "-S", "my project", "-B", "build", "-G", "Ninja",
                      "-DCMAKE_BUILD_TYPE=Release", test_format("-DCMAKE_PREFIX_PATH=%s", prefix)),
                  0);
    assert_status(RUN("cmake", "--build", "build"), 0);
    test_result tests = SHELL("cd build; ctest --output-on-failure");
    assert_status(tests, 0);
    assert_contains(tests.out, "0 tests failed out of 6");

    assert_status(RUN("sed", "-i", "/state == POLLING/d", "my project/executor.c"), 0);
    tests = SHELL("cmake --build build; cd build; ctest --output-on-failure -R clean");
    assert_int_not_equal(tests.status, 0);
    assert_contains(tests.out, "wakesim-out/clean/lost-wakeup-");
}

TEST(pkg_config_gives_the_flags) {
    install("moved");
    setenv("PKG_CONFIG_PATH", "moved/share/pkgconfig", 1);
    assert_status(SHELL("wakesim new .\n"
                        "cc -c executor.c $(pkg-config --cflags wakesim) "
                        "$(pkg-config --variable=instrument wakesim)\n"
                        "cc -shared executor.o -o mine.so $(pkg-config --libs wakesim)\n"
                        "nm -u mine.so | grep -q __tsan_read\n"
                        "$(pkg-config --variable=program wakesim) check ./mine.so --runs 300"),
                  WS_EXIT_CLEAN);
}

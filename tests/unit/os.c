/* The libc model against the real thing: see programs/probe.h. */
#include "os/os.h"
#include "core/choice.h"
#include "core/event.h"
#include "support/test.h"
#include "world/clock.h"
#include "world/world.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS = 60 };

static const char *real_output(const char *path) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        if (!freopen("real.txt", "w", stdout)) _exit(2);
        int status = ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "main"))();
        _exit(fflush(stdout) || status);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    return read_file("real.txt");
}

static void run_main(void *main_function) {
    ws_os_run_main(main_function, 0, NULL);
}

static void assert_same_lines(const char *simulated, const char *real) {
    size_t at = 0;
    for (size_t i = 0; real[i] && real[i] == simulated[i]; i++)
        if (real[i] == '\n') at = i + 1;
    if (strcmp(simulated, real) != 0)
        fail_msg("simulated:\n%.200s\nreal:\n%.200s", simulated + at, real + at);
}

static void compare(const char *probe, bool instrumented) {
    const char *real = real_output(build_path(test_format("tests/programs/plain/%s.so", probe)));
    const char *path = test_format("tests/programs/%s%s.so", instrumented ? "" : "plain/", probe);
    assert_int_equal(ws_image_load(build_path(path), ws_os_import, NULL, NULL), WS_OK);
    ws_world.explain = true;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ws_choices_begin(&(ws_choice_source){seed ? WS_CHOICES_ALL : 0, seed, NULL});
        ws_events_begin();
        ws_world_begin(run_main, ws_image_symbol("main"));
        ws_stop stop = ws_world_run();
        for (; stop == WS_STOP_IDLE && ws_clock_next_deadline() != WS_NEVER; stop = ws_world_run())
            ws_now_ns = ws_clock_next_deadline();
        if (stop == WS_STOP_IDLE) ws_world_describe_deadlock();
        if (stop != WS_STOP_DONE || ws_world_find_leak()) fail_msg("%s", ws_world_fault()->message);
        assert_same_lines(ws_world_output(), real);
    }
}

#define PROBE(name)                                                                                \
    TEST(name##_as_in_glibc) {                                                                     \
        compare("probe-" #name, false);                                                            \
    }                                                                                              \
    TEST(name##_as_in_glibc_and_free_of_races) {                                                   \
        compare("probe-" #name, true);                                                             \
    }

PROBE(sync)
PROBE(threads)
PROBE(descriptors)
PROBE(library)
PROBE(process)

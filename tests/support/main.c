/* Runs the tests of one file, each in its own process and scratch folder. */
#include "core/file.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *file; /* Without its folder and ending. */
    const char *name;
    void (*body)(void);
} test_case;

static WS_LIST(test_case) cases;

void test_register(const char *file, const char *name, void (*body)(void)) {
    const char *base = basename(file);
    WS_PUSH(&cases, (test_case){ws_format("%.*s", (int)strcspn(base, "."), base), name, body});
}

static void enter_scratch_and_run(void **state) {
    const test_case *test = *state;
    const char *folder =
        build_path(test_format("tests/scratch/%s/%s/%s", TEST_GROUP, test->file, test->name));
    ws_remove_tree(folder);
    assert_int_equal(ws_make_folders(folder), WS_OK);
    assert_int_equal(chdir(folder), 0);
    test->body();
}

static bool passes_here(test_case *test) {
    const struct CMUnitTest one[] = {
        {.name = test->name, .test_func = enter_scratch_and_run, .initial_state = test}};
    return cmocka_run_group_tests_name(test->file, one, NULL, NULL) == 0;
}

static bool passes_in_child(test_case *test) {
    fflush(NULL);
    pid_t child = fork();
    WS_ASSERT(child >= 0);
    if (child == 0) exit(passes_here(test) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    WS_ASSERT(waitpid(child, &status, 0) == child);
    if (status != 0) fprintf(stderr, "%s failed (wait status %#x)\n", test->name, status);
    return status == 0;
}

int main(int argc, char **argv) {
    size_t ran = 0;
    size_t failed = 0;
    for (test_case *test = cases.items; test != cases.items + cases.count; test++) {
        if (argc > 1 && strcmp(argv[1], test->file) != 0) continue;
        if (argc > 2 && strcmp(argv[2], test->name) != 0) continue;
        ran++;
        /* A test that is named runs in this process, which suits a debugger. */
        failed += !(argc > 2 ? passes_here(test) : passes_in_child(test));
    }
    if (!ran) fprintf(stderr, "no such test; usage: %s [FILE [TEST]]\n", argv[0]);
    return ran && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

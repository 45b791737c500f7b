#include "world/world.h"
#include "core/choice.h"
#include "core/event.h"
#include "core/words.h"
#include "os/os.h"
#include "support/test.h"
#include "world/clock.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void load(void) {
    assert_int_equal(ws_image_load(plugin_path("mishaps"), ws_os_import, NULL, NULL), WS_OK);
    ws_world.explain = true;
    ws_world_set_patience(20 * WS_MS);
}

static ws_stop run(const char *name) {
    ws_choices_begin(&(ws_choice_source){0});
    ws_events_begin();
    ws_world_begin((void (*)(void *))ws_image_symbol(name), NULL);
    return ws_world_run();
}

TEST(every_run_starts_from_the_same_state) {
    load();
    assert_int_equal(run("change_everything"), WS_STOP_DONE);
    const char *first = test_format("%s", ws_world_output());
    assert_contains(first, "7 5 3 0 9 0x2000");
    assert_int_equal(run("follow_null"), WS_STOP_FAULT);
    assert_int_equal(run("change_everything"), WS_STOP_DONE);
    assert_string_equal(ws_world_output(), first);
    assert_false(ws_world_find_leak());
}

TEST(faults_have_a_kind_and_a_site_and_leave_the_world_usable) {
    static const struct {
        const char *name;
        ws_kind kind;
        const char *site, *message;
    } cases[] = {
        {"follow_null", WS_CRASH, "SIGSEGV in follow_null", "in follow_null (mishaps.c:"},
        {"call_null", WS_CRASH, "SIGSEGV in call_null", "null pointer"},
        {"divide_by_zero", WS_CRASH, "SIGFPE in divide_by_zero", "division"},
        {"fail_assertion", WS_CRASH, "assert(zero == 1) in fail_assertion", "failed: zero == 1"},
        {"call_exit", WS_CRASH, "exit 0 in call_exit", "status 0"},
        {"call_raise", WS_CRASH, "SIGTERM in call_raise", "raised SIGTERM"},
        {"call_fail", WS_CRASH, "queue has %d tasks", "queue has 3 tasks"},
        {"overflow_stack", WS_CRASH, "stack overflow in recurse", "stack of 8 MiB"},
        {"free_a_global", WS_CRASH, "invalid free in free_node", "no allocation returned"},
        {"loop_for_ever", WS_HANG, "loop_for_ever", "in loop_for_ever"},
        {"loop_in_libc", WS_HANG, "loop_in_libc", "in loop_in_libc"},
        {"free_twice", WS_USE_AFTER_FREE, "free_node", "freed again in free_twice"},
        {"follow_freed", WS_USE_AFTER_FREE, "free_node", "allocated in make_node"},
        {"write_freed", WS_USE_AFTER_FREE, "free_node", "written to after"},
    };
    load();
    for (size_t i = 0; i < 2 * WS_COUNT(cases); i++) {
        ws_world.explain = i % 2;
        assert_int_equal(run(cases[i / 2].name), WS_STOP_FAULT);
        assert_string_equal(ws_world_fault()->site, cases[i / 2].site);
        assert_int_equal(ws_world_fault()->kind, cases[i / 2].kind);
        if (ws_world.explain) assert_contains(ws_world_fault()->message, cases[i / 2].message);
    }
}

TEST(a_forked_worker_has_its_own_watchdog) {
    load();
    assert_int_equal(run("change_everything"), WS_STOP_DONE);
    pid_t worker = fork();
    if (!worker) _exit(run("loop_for_ever") == WS_STOP_FAULT ? 0 : 1);
    int status = -1;
    assert_int_equal(waitpid(worker, &status, 0), worker);
    assert_int_equal(status, 0);
}

TEST(what_cannot_be_controlled_is_named) {
    load();
    assert_int_equal(ws_image()->unmodelled_count, 1);
    assert_string_equal(ws_image()->unmodelled[0], "fork");
    assert_int_equal(run("call_fork"), WS_STOP_UNMODELLED);
    assert_contains(ws_world_fault()->message, "called fork");
    assert_int_equal(run("block_for_real"), WS_STOP_UNMODELLED);
    assert_contains(ws_world_fault()->message, "in block_for_real");
}

TEST(only_unreachable_memory_leaks) {
    load();
    assert_int_equal(run("leak_a_cycle"), WS_STOP_DONE);
    assert_true(ws_world_find_leak());
    assert_string_equal(ws_world_fault()->site, "make_node");
    assert_int_equal(run("keep_by_inner_pointer"), WS_STOP_DONE);
    assert_false(ws_world_find_leak());
}

TEST(the_heap_is_reused_and_has_a_limit) {
    ws_world.heap_bytes_max = 16 << 20;
    load();
    ws_world.explain = false;
    ws_world_set_patience(60 * WS_SECOND);
    assert_int_equal(run("churn"), WS_STOP_DONE);
    assert_int_equal(run("allocate_for_ever"), WS_STOP_LIMIT);
    assert_contains(ws_world_fault()->message, "16 MiB");
}

TEST(sleeping_and_watching_the_clock_both_wait_for_the_host) {
    load();
    assert_int_equal(run("sleep_a_while"), WS_STOP_IDLE);
    assert_int_equal(ws_clock_next_deadline(), 3600 * WS_SECOND);
    assert_int_equal(ws_world_run(), WS_STOP_IDLE);
    ws_now_ns = ws_clock_next_deadline();
    assert_int_equal(ws_world_run(), WS_STOP_DONE);

    ws_stop stop = run("watch_the_clock");
    for (; stop == WS_STOP_IDLE; stop = ws_world_run()) ws_now_ns = ws_clock_next_deadline();
    assert_int_equal(stop, WS_STOP_DONE);
    assert_in_range(ws_now_ns, 2 * WS_SECOND, 3 * WS_SECOND);
}

TEST(a_file_that_is_no_library_is_refused) {
    const char *path = write_file("text.so", "not a library");
    assert_int_equal(ws_image_load(path, ws_os_import, NULL, NULL), WS_ERR_INPUT);
    assert_contains(ws_error_message(), "text.so: cannot be loaded");
}

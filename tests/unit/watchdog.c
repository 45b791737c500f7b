/* The watchdog on a machine that holds the process up at the worst moment. */
#include "core/choice.h"
#include "core/event.h"
#include "core/words.h"
#include "os/os.h"
#include "support/test.h"
#include "world/world.h"

#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_ALLOWED = 60 };

static uint32_t calls_to_hold_up;

/* Takes the place of libc's. A call that is held up returns only once its timer has fired. */
static int set_timer(timer_t timer, int flags, const struct itimerspec *wanted,
                     struct itimerspec *before) {
    static __typeof__(set_timer) *real;
    if (!real) real = (__typeof__(real))dlsym(RTLD_NEXT, "timer_settime");
    bool held_up = calls_to_hold_up > 0;
    calls_to_hold_up -= held_up;
    uint64_t until_ns = ws_wall_ns() + 4 * (uint64_t)wanted->it_value.tv_nsec;
    int result = real(timer, flags, wanted, before);
    while (held_up && ws_wall_ns() < until_ns) {
    }
    return result;
}
extern __typeof__(set_timer) timer_settime __attribute__((alias("set_timer")));

static void assert_hang_is_found(const char *loop, uint32_t hold_ups) {
    alarm(SECONDS_ALLOWED);
    assert_int_equal(ws_image_load(plugin_path("mishaps"), ws_os_import, NULL, NULL), WS_OK);
    ws_world_set_patience(2 * WS_MS);
    calls_to_hold_up = hold_ups;
    ws_choices_begin(&(ws_choice_source){0});
    ws_events_begin();
    ws_world_begin((void (*)(void *))ws_image_symbol(loop), NULL);
    assert_int_equal(ws_world_run(), WS_STOP_FAULT);
    assert_int_equal(ws_world_fault()->kind, WS_HANG);
    assert_string_equal(ws_world_fault()->site, loop);
}

TEST(a_tick_on_the_way_into_a_run_does_not_leave_it_unwatched) {
    assert_hang_is_found("loop_for_ever", 1);
}

TEST(ticks_that_come_faster_than_they_are_handled_do_not_pile_up) {
    assert_hang_is_found("loop_in_libc", 300);
}

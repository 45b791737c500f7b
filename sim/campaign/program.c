#include "campaign/program.h"

#include "core/words.h"
#include "os/os.h"
#include "scenario/scene.h"
#include "world/clock.h"
#include "world/scheduler.h"
#include "world/world.h"

/* A program that only sleeps and looks again, so many times, will never end. */
enum { FRUITLESS_SLEEPS = 100000, SLEEPS_MAX = 1000000, SLEEPS_PER_CYCLE_CHECK = 256 };

/* As long as a busy machine may keep a thread waiting. */
#define LAG_NS (10 * WS_MS)

static int (*program_main)(int, char **, char **);
static ws_texts program_arguments;

static struct {
    uint64_t count, fruitless;
    uint64_t changes;
} sleeps;

ws_status ws_program_load(const char *path, const ws_texts *arguments) {
    WS_TRY(ws_image_load(path, ws_os_import, NULL, NULL));
    program_main = (int (*)(int, char **, char **))ws_image_symbol("main");
    if (!program_main)
        return ws_error(
            WS_ERR_INPUT, "%s: it exports no main()%s", path,
            ws_image_symbol("wakesim_executor") ? "; for an executor, use 'wakesim check'" : "");
    /* Not its path, whose length would move the heap when the file is moved. */
    WS_PUSH(&program_arguments, "program");
    for (size_t i = 0; i < arguments->count; i++) WS_PUSH(&program_arguments, arguments->items[i]);
    return WS_OK;
}

static void call_main(void *argument) {
    (void)argument;
    ws_thread_allow_lag(LAG_NS);
    ws_os_run_main(program_main, program_arguments.count, program_arguments.items);
}

static void begin(const ws_scenario *scenario) {
    sleeps.count = sleeps.fruitless = sleeps.changes = 0;
    ws_scene_reset(scenario);
    ws_world_begin(call_main, NULL);
}

static bool resolve_stall(void) {
    uint64_t deadline_ns = ws_clock_next_deadline();
    if (deadline_ns == WS_NEVER) return false;
    /* A thread that ticks away in the background must not hide a deadlock among the others. */
    if (++sleeps.count % SLEEPS_PER_CYCLE_CHECK == 0 && ws_thread_cycle_exists()) return false;
    bool seen_idle = ws_image()->instrumented_accesses && sleeps.changes == ws_scheduler_changes();
    sleeps.fruitless = seen_idle ? sleeps.fruitless + 1 : 0;
    sleeps.changes = ws_scheduler_changes();
    if (sleeps.fruitless > FRUITLESS_SLEEPS) return false;
    if (sleeps.count > SLEEPS_MAX) ws_world_limit_of_endurance(SLEEPS_MAX, "sleeps");
    ws_now_ns = WS_MAX(ws_now_ns, deadline_ns);
    return true;
}

const ws_target_driver ws_program_driver = {begin, resolve_stall};

#include "world/world.h"

#include "world/clock.h"
#include "world/fault.h"
#include "world/heap_fault.h"
#include "world/module.h"
#include "world/race.h"
#include "world/scheduler.h"
#include "world/snapshot.h"
#include "world/watchdog.h"

#include <stdarg.h>
#include <string.h>

enum { OUTPUT_BYTES_MAX = 64 * 1024 };

ws_world_settings ws_world;
uint64_t ws_world_runs;
uint64_t ws_now_ns;

static ws_stop outcome; /* WS_STOP_IDLE while the run can go on. */

static struct {
    size_t size;
    char bytes[OUTPUT_BYTES_MAX + 1];
} output;

static void (*cleanup)(void);

void ws_world_begin(void (*entry)(void *), void *argument) {
    if (WS_UNLIKELY(cleanup)) cleanup();
    cleanup = NULL;
    ws_world_runs++;
    ws_now_ns = 0;
    outcome = WS_STOP_IDLE;
    output.size = 0;
    ws_snapshot_restore();
    ws_race_reset();
    ws_scheduler_begin(entry, argument);
}

void ws_world_on_reset(void (*callback)(void)) {
    cleanup = callback;
}

ws_stop ws_world_run(void) {
    if (outcome != WS_STOP_IDLE) return outcome;
    ws_watchdog_arm();
    ws_modules_share(true);
    ws_scheduler_resume();
    ws_modules_share(false);
    ws_watchdog_disarm();
    if (outcome != WS_STOP_IDLE || !ws_scheduler.finished) return outcome;

    /* Uninstrumented code can write to freed memory unseen, but not without a trace. */
    const ws_block *spoiled = ws_arena_find_spoiled();
    if (spoiled) ws_heap_describe_use(spoiled, "written to", NULL);
    outcome = spoiled ? WS_STOP_FAULT : WS_STOP_DONE;
    return outcome;
}

static void end_run(ws_stop reason) {
    outcome = reason;
    if (ws_simulating()) ws_fiber_switch(&ws_host_fiber);
}

void ws_world_stop(ws_stop reason) {
    end_run(reason);
    ws_die("simulated code ran outside the world: %s", ws_world_fault()->message);
}

void ws_world_abandon(void) {
    end_run(WS_STOP_ABANDONED);
}

void ws_world_limit(const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ws_fault_set(WS_CRASH, "", "%s", message);
    ws_world_cut_short();
}

void ws_world_cut_short(void) {
    end_run(WS_STOP_LIMIT);
}

void ws_world_write(const char *bytes, size_t size) {
    if (!ws_world.explain || !size) return;
    /* The end matters most, since it leads up to the fault. */
    size_t kept = WS_MIN(size, OUTPUT_BYTES_MAX / 2);
    if (output.size + kept > OUTPUT_BYTES_MAX) {
        memmove(output.bytes, output.bytes + output.size - OUTPUT_BYTES_MAX / 2,
                OUTPUT_BYTES_MAX / 2);
        output.size = OUTPUT_BYTES_MAX / 2;
    }
    for (const char *at = bytes + size - kept; at != bytes + size; at++)
        if (*at) output.bytes[output.size++] = *at;
}

const char *ws_world_output(void) {
    output.bytes[output.size] = '\0';
    return output.bytes;
}

#include "campaign/program.h"

#include "os/os.h"
#include "scenario/scene.h"
#include "world/clock.h"
#include "world/world.h"

#include <unistd.h>

static int (*program_main)(int, char **, char **);
static WS_LIST(char *) program_arguments;

static void find_main(void *argument) {
    (void)argument;
    program_main = (int (*)(int, char **, char **))ws_image_symbol("main");
}

ws_status ws_program_load(const char *path, const ws_texts *arguments) {
    WS_TRY(ws_image_load(path, ws_os_import, find_main, NULL));
    if (!program_main) return ws_error(WS_ERR_INPUT, "%s: it defines no main()", path);
    WS_PUSH(&program_arguments, ws_copy_text(path));
    for (size_t i = 0; i < arguments->count; i++)
        WS_PUSH(&program_arguments, ws_copy_text(arguments->items[i]));
    WS_PUSH(&program_arguments, NULL);
    return WS_OK;
}

static void call_main(void *argument) {
    (void)argument;
    int status = program_main((int)program_arguments.count - 1, program_arguments.items, environ);
    if (status != 0) ws_fail("main returned %d", status);
}

static void begin(const ws_scenario *scenario) {
    ws_scene_reset(scenario);
    ws_world_begin(call_main, NULL);
}

static bool resolve_stall(void) {
    uint64_t deadline_ns = ws_clock_next_deadline();
    if (deadline_ns == WS_NEVER) return false;
    ws_now_ns = WS_MAX(ws_now_ns, deadline_ns);
    return true;
}

const ws_target_driver ws_program_driver = {begin, resolve_stall};

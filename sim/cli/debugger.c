#include "cli/debugger.h"

#include "core/event.h"
#include "core/file.h"
#include "core/words.h"
#include "world/world.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ws_status ws_read_event(const char *text, void *target) {
    if (strcmp(text, "end") != 0) return ws_parse_number(text, 1, WS_NEVER - 1, target);
    *(uint64_t *)target = WS_NEVER;
    return WS_OK;
}

static bool is_debugged(void) {
    char *status = NULL;
    size_t size = 0;
    bool attached = ws_file_read("/proc/self/status", &status, &size) == WS_OK &&
                    !strstr(status, "TracerPid:\t0\n");
    free(status);
    return attached;
}

static ws_status start_gdb(uint64_t event) {
    char *words = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read("/proc/self/cmdline", &words, &size));
    char *script = ws_resource_path("wakesim.gdb");
    char *program = realpath("/proc/self/exe", NULL);
    const char *stop = event == WS_NEVER ? "ws-stop-at-end" : "ws-stop";
    const char *const start[] = {"gdb", "-q",  "-x", script,   "-ex",
                                 "run", "-ex", stop, "--args", program};
    ws_arguments command = {0};
    for (size_t i = 0; i < WS_COUNT(start); i++) WS_PUSH(&command, start[i]);
    for (size_t at = strlen(words) + 1; at < size; at += strlen(words + at) + 1)
        WS_PUSH(&command, words + at);
    WS_PUSH(&command, NULL);
    execvp(start[0], (char *const *)command.items);
    ws_status status = ws_error(WS_ERR_INPUT, "--break-at needs gdb: %s", strerror(errno));
    free((void *)command.items);
    free(program);
    free(script);
    free(words);
    return status;
}

static void trap(void) {
    ws_world_set_patience(WS_NEVER);
    raise(SIGTRAP);
}

static void count_down(void *left, const ws_event *event) {
    (void)event;
    if (!--*(uint64_t *)left) trap();
}

static void run(const ws_trace *trace, uint64_t event) {
    const ws_choice_source choices = ws_case_choices(&trace->run);
    ws_events_listen(count_down, &event);
    ws_run(&trace->run.scenario, &choices);
    ws_events_listen(NULL, NULL);
}

ws_status ws_debug_trace(const ws_trace *trace, uint64_t event) {
    if (!is_debugged()) {
        run(trace, WS_NEVER);
        if (event == WS_NEVER || event <= ws_events_count()) return start_gdb(event);
        return ws_error(WS_ERR_INPUT, "--break-at: the run has only %s events",
                        ws_count_word(ws_events_count()).text);
    }
    run(trace, event);
    if (event == WS_NEVER) trap();
    return WS_OK;
}

/* The harness under AFL++, in persistent mode. It calls AFL++'s runtime as afl-cc's macros would,
 * since the simulator itself must stay uninstrumented. */
#include "campaign/input.h"
#include "cli/flags.h"
#include "core/file.h"
#include "harness.h"
#include "os/hooks.h"

#include <stdlib.h>

/* Handing over an input costs as much as a dozen small runs. */
enum { SCHEDULES = 16, INPUTS_FOR_PROCESS = 1000000 };

extern uint8_t *__afl_area_ptr, *__afl_fuzz_ptr;
extern uint32_t *__afl_fuzz_len, __afl_map_size;
void __afl_manual_init(void);
int __afl_persistent_loop(unsigned count);
void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop);

__attribute__((visibility("default"))) int __afl_sharedmem_fuzzing = 1;

/* afl-fuzz looks for these in the file. */
static const char *volatile const signatures[]
    __attribute__((used)) = {"##SIG_AFL_PERSISTENT##", "##SIG_AFL_DEFER_FORKSRV##"};

/* Run by hand, the runtime would otherwise start before the target is loaded. */
__attribute__((constructor(101))) static void defer_runtime(void) {
    setenv("__AFL_DEFER_FORKSRV", "1", true);
}

/* AFL++ does not know the counters of -fsanitize=fuzzer-no-link. */
WS_HOOK_WITH(used, "__sanitizer_cov_8bit_counters_init", void, counters,
             (uint8_t * start, const uint8_t *end)) {
    ws_feedback_add_counters(start, end);
}

/* Returns where our counters start in the map, after any that the target has taken. */
static uint32_t reserve_counters(void) {
    static uint32_t guards[WS_COUNTERS];
    __sanitizer_cov_trace_pc_guard_init(guards, guards + WS_COUNTERS);
    __afl_map_size = guards[0] + WS_COUNTERS; /* Or every input would pay for 64 KB. */
    return guards[0];
}

static void run_file(const char *path, uint32_t first_counter) {
    char *bytes = NULL;
    size_t size = 0;
    ws_status status = ws_file_read(path, &bytes, &size);
    if (status != WS_OK) exit((int)ws_complain(status));
    ws_harness_run((uint8_t *)bytes, size, SCHEDULES, __afl_area_ptr + first_counter);
    free(bytes);
}

int main(int argc, char **argv) {
    ws_harness_load(argc, argv);
    uint32_t first_counter = reserve_counters();
    __afl_manual_init();
    ws_harness_begin();
    while (__afl_persistent_loop(INPUTS_FOR_PROCESS)) {
        if (__afl_fuzz_ptr) {
            ws_harness_run(__afl_fuzz_ptr, *__afl_fuzz_len, SCHEDULES,
                           __afl_area_ptr + first_counter);
            continue;
        }
        int files = 0;
        for (int i = 1; i < argc; i++)
            if (argv[i][0] != '-') run_file(argv[i], first_counter), files++;
        if (!files) run_file("/dev/stdin", first_counter);
    }
    return WS_EXIT_CLEAN;
}

#include "campaign/engine.h"

#include "campaign/input.h"
#include "campaign/process.h"
#include "campaign/target.h"
#include "core/file.h"
#include "scenario/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LAST_WORDS_MAX = 800 };

const char *const ws_engine_names[WS_ENGINES] = {"libfuzzer", "afl"};

/* Harnesses stand beside wakesim itself. */
static char *harness_path(ws_engine engine) {
    char *self = realpath("/proc/self/exe", NULL);
    WS_ASSERT(self);
    char *path = ws_format("%.*s/wakesim-%s", (int)(strrchr(self, '/') - self), self,
                           ws_engine_names[engine]);
    free(self);
    return path;
}

static bool is_on_path(const char *program) {
    char *folders = ws_copy_text(getenv("PATH") ? getenv("PATH") : "/usr/bin");
    bool found = false;
    for (char *rest = folders; rest && !found;) {
        char *path = ws_format("%s/%s", strsep(&rest, ":"), program);
        found = access(path, X_OK) == 0;
        free(path);
    }
    free(folders);
    return found;
}

ws_status ws_engine_check_installed(ws_engine engine) {
    if (engine == WS_AFL && !is_on_path("afl-fuzz"))
        return ws_error(WS_ERR_INPUT, "afl-fuzz is not on the PATH; install afl++");
    char *path = harness_path(engine);
    ws_status status = WS_OK;
    if (access(path, X_OK) != 0)
        status = ws_error(WS_ERR_INPUT,
                          "%s is missing; install %s and build wakesim again ('scripts/run fuzz' "
                          "does both)",
                          path, engine == WS_AFL ? "afl++" : "clang and libclang-rt-dev");
    free(path);
    return status;
}

/* The first instance goes unnamed, since a named one starts with a second's sleep. */
static char *afl_path(const ws_engine_job *job, const char *name) {
    return job->job ? ws_format("%s/afl/%zu/%s", job->workshop, job->job, name)
                    : ws_format("%s/afl/default/%s", job->workshop, name);
}

char *ws_engine_corpus(const ws_engine_job *job) {
    return job->engine == WS_AFL ? afl_path(job, "queue") : ws_format("%s/found", job->workshop);
}

static char *log_path(const ws_engine_job *job) {
    return ws_format("%s/%zu.log", job->workshop, job->job);
}

/* The world has its own watch on hangs, crashes and memory, so the engines' are turned off. What
 * follows runs in a child, up to its exec. */
static void add_libfuzzer(ws_texts *command, const ws_engine_job *job) {
    static const char *const flags[] = {"-timeout=0",
                                        "-rss_limit_mb=0",
                                        "-detect_leaks=0",
                                        "-report_slow_units=1000000",
                                        "-verbosity=0",
                                        "-print_funcs=0",
                                        "-handle_int=0",
                                        "-handle_term=0",
                                        "-entropic_scale_per_exec_time=1"};
    WS_PUSH(command, harness_path(WS_LIBFUZZER));
    for (size_t i = 0; i < WS_COUNT(flags); i++) WS_PUSH(command, flags[i]);
    WS_PUSH(command, ws_format("-max_len=%d", WS_INPUT_BYTES_MAX));
    WS_PUSH(command, ws_format("-seed=%u", (unsigned)(job->seed % INT32_MAX) + 1));
    WS_PUSH(command, ws_format("-artifact_prefix=%s/", job->workshop));
    char *found = ws_engine_corpus(job);
    (void)ws_make_folders(found);
    WS_PUSH(command, found);
    WS_PUSH(command, ws_format("%s/seeds", job->workshop));
}

static void add_afl(ws_texts *command, const ws_engine_job *job) {
    static const char *const switches[] = {"AFL_CUSTOM_MUTATOR_ONLY",
                                           "AFL_DISABLE_TRIM",
                                           "AFL_FAST_CAL",
                                           "AFL_NO_AFFINITY",
                                           "AFL_SKIP_CPUFREQ",
                                           "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
                                           "AFL_NO_UI",

                                           "AFL_AUTORESUME",
                                           "AFL_IGNORE_UNKNOWN_ENVS"};
    for (size_t i = 0; i < WS_COUNT(switches); i++) setenv(switches[i], "1", true);
    setenv("AFL_CUSTOM_MUTATOR_LIBRARY", ws_resource_path("afl-mutator.so"), true);
    setenv("AFL_FORKSRV_INIT_TMOUT", "600000", true);
    setenv("AFL_SYNC_TIME", "1", true);
    unsetenv("ASAN_OPTIONS"); /* It refuses any but its own. */
    WS_PUSH(command, "afl-fuzz");
    WS_PUSH(command, ws_format("-i%s/seeds", job->workshop));
    WS_PUSH(command, ws_format("-o%s/afl", job->workshop));
    WS_PUSH(command, ws_format("-s%u", (unsigned)job->seed));
    if (job->job) WS_PUSH(command, ws_format("-S%zu", job->job));
    WS_PUSH(command, "-t3600000"); /* A harness waits while its finding is shrunk. */
    WS_PUSH(command, "--");
    WS_PUSH(command, harness_path(WS_AFL));
}

static void add_target(ws_texts *command, const ws_engine_job *job) {
    const ws_target *target = ws_loaded_target();
    WS_PUSH(command, ws_format("--board=%s", job->board));
    WS_PUSH(command, ws_format("--job=%zu", job->job));
    WS_PUSH(command, ws_format("--run-size=%llu", (unsigned long long)ws_run_size));
    WS_PUSH(command,
            ws_format("--%s=%s", target->is_program ? "program" : "executor", ws_loaded_path()));
    for (size_t i = 0; i < target->options.count; i++)
        WS_PUSH(command, ws_format("--option=%s", target->options.items[i]));
    for (size_t i = 0; i < target->arguments.count; i++)
        WS_PUSH(command, ws_format("--argument=%s", target->arguments.items[i]));
}

static void become_engine(void *context) {
    const ws_engine_job *job = context;
    static ws_texts command;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* AFL++ must get the chance to give back its shared memory. */
    if (job->engine == WS_AFL) prctl(PR_SET_PDEATHSIG, SIGTERM);
    int log = open(log_path(job), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    (job->engine == WS_AFL ? add_afl : add_libfuzzer)(&command, job);
    add_target(&command, job);
    WS_PUSH(&command, NULL);
    execvp(command.items[0], (char *const *)command.items);
    fprintf(stderr, "cannot run %s: %s\n", command.items[0], strerror(errno));
}

pid_t ws_engine_start(const ws_engine_job *job) {
    return ws_start_child(become_engine, (void *)job);
}

static char *read_and_free(char *path) {
    char *text = NULL;
    size_t size = 0;
    char *copy = ws_copy_text(ws_file_read(path, &text, &size) == WS_OK ? text : "");
    free(text);
    free(path);
    return copy;
}

char *ws_engine_last_words(const ws_engine_job *job) {
    char *log = read_and_free(log_path(job));
    size_t size = strlen(log);
    char *words = ws_copy_text(log + size - WS_MIN(size, LAST_WORDS_MAX));
    free(log);
    return words;
}

double ws_engine_stability(const ws_engine_job *job) {
    char *figures = read_and_free(afl_path(job, "fuzzer_stats"));
    const char *line = strstr(figures, "\nstability");
    const char *colon = line ? strchr(line, ':') : NULL;
    double percent = colon ? strtod(colon + 1, NULL) : 0;
    free(figures);
    return percent;
}

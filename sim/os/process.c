/* The process: how it ends, who it is, and what it has loaded. */
#include "os/model.h"
#include "os/os.h"
#include "os/threads.h"
#include "world/fault.h"
#include "world/module.h"
#include "world/scheduler.h"
#include "world/snapshot.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static WS_RUN_STATE ws_destructor *exit_handlers;
static bool whole_program;

void ws_destructor_push(ws_destructor **list, void (*function)(void *), void *argument) {
    ws_destructor *entry = ws_arena_alloc_root(sizeof *entry, 1);
    *entry = (ws_destructor){function, argument, *list};
    *list = entry;
}

void ws_destructors_run(ws_destructor **list) {
    while (*list) {
        ws_destructor entry = **list;
        ws_arena_free(*list, 0);
        *list = entry.next;
        entry.function(entry.argument);
    }
}

static int at_exit(void (*function)(void *), void *argument) {
    ws_destructor_push(&exit_handlers, function, argument);
    return 0;
}

_Noreturn static void exit_at_once(int status) {
    status &= 0xff;
    if (whole_program && !status) ws_thread_exit_all();
    char site[16];
    snprintf(site, sizeof site, "exit %d", status);
    ws_crash(site, "The code exited with status %d.", status);
}

void ws_process_exit(int status) {
    if (whole_program && !(status & 0xff)) {
        ws_step(NULL, 0, WS_CALLER);
        ws_destructors_run(&ws_pthread_self()->destructors);
        ws_destructors_run(&exit_handlers);
    }
    exit_at_once(status);
}

void ws_os_run_main(int (*main_function)(int, char **, char **), size_t argument_count,
                    const char *const *arguments) {
    whole_program = true;
    /* Copies, since a program may change them. */
    char **copies = ws_arena_alloc_root((argument_count + 1) * sizeof *copies, 1);
    for (size_t i = 0; i < argument_count; i++) {
        size_t size = strlen(arguments[i]) + 1;
        copies[i] = memcpy(ws_arena_alloc_root(size, 1), arguments[i], size);
    }
    optind = 0; /* Makes getopt start afresh. */
    ws_process_exit(main_function((int)argument_count, copies, environ));
}

static void model_abort(void) {
    ws_crash("abort", "The code called abort.");
}

static void fail_assertion(const char *text) {
    char site[128];
    snprintf(site, sizeof site, "assert(%s)", text);
    ws_crash(site, "An assertion failed: %s", text);
}

static void fail_stack_check(void) {
    ws_crash("stack smashed", "The code wrote past the end of a buffer on its stack.");
}

static pid_t model_getpid(void) {
    return WS_PROCESS_ID;
}

static pid_t model_gettid(void) {
    return WS_PROCESS_ID + (pid_t)ws_threads.current;
}

static int model_get_nprocs(void) {
    return WS_CPU_COUNT;
}

static long model_sysconf(int name) {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? WS_CPU_COUNT
                                                                        : sysconf(name);
}

static int model_sched_getaffinity(uintptr_t thread, size_t size, cpu_set_t *set) {
    (void)thread;
    CPU_ZERO_S(size, set);
    for (size_t cpu = 0; cpu < WS_CPU_COUNT; cpu++) CPU_SET_S(cpu, size, set);
    return 0;
}

static int model_sched_getcpu(void) {
    return (int)(ws_threads.current % WS_CPU_COUNT);
}

static void *model_dlsym(void *library, const char *name) {
    void *model = ws_module_import(name);
    if (model) return model;
    bool anywhere = library == RTLD_DEFAULT || library == RTLD_NEXT;
    void *found = dlsym(anywhere ? RTLD_DEFAULT : library, name);
    return found || library != RTLD_DEFAULT ? found : ws_image_symbol(name);
}

static void *model_dlopen(const char *path, int flags) {
    void *library = dlopen(path, flags | RTLD_NOLOAD);
    if (!library && !(flags & RTLD_NOLOAD)) ws_unmodelled("dlopen", NULL);
    return library;
}

/* The C++ library skips its atomics when libc says that there is one thread. */
static char single_threaded;

const ws_import ws_process_imports[] = {
    WS_MODEL_AS(exit, ws_process_exit),
    WS_MODEL_AS(_exit, exit_at_once),
    WS_MODEL_AS(_Exit, exit_at_once),
    WS_MODEL_AS(quick_exit, exit_at_once),
    WS_MODEL_AS(__cxa_atexit, at_exit),
    WS_MODEL_AS(__register_atfork, ws_os_succeed),
    WS_MODEL(abort),
    WS_MODEL_AS(__assert_fail, fail_assertion),
    WS_MODEL_AS(__assert, fail_assertion),
    WS_MODEL_AS(__stack_chk_fail, fail_stack_check),
    WS_MODEL(getpid),
    WS_MODEL(gettid),
    WS_MODEL(get_nprocs),
    WS_MODEL_AS(get_nprocs_conf, model_get_nprocs),
    WS_MODEL(sysconf),
    WS_MODEL_AS(__sysconf, model_sysconf),
    WS_MODEL(sched_getaffinity),
    WS_MODEL_AS(pthread_getaffinity_np, model_sched_getaffinity),
    WS_MODEL_AS(sched_setaffinity, ws_os_succeed),
    WS_MODEL(sched_getcpu),
    WS_MODEL_AS(prctl, ws_os_succeed),
    WS_MODEL(dlsym),
    WS_MODEL_AS(dlvsym, model_dlsym),
    WS_MODEL(dlopen),
    WS_MODEL_AS(dlclose, ws_os_succeed),
    WS_MODEL_AS(__libc_single_threaded, &single_threaded),
    {0}};

#include "campaign/target.h"

#include "campaign/options.h"
#include "campaign/program.h"
#include "core/file.h"
#include "os/os.h"
#include "scenario/director.h"
#include "scenario/idle.h"
#include "scenario/loop.h"
#include "world/world.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEAP_BYTES_PER_TASK = 270 }; /* About what the default limits come to. */

static const ws_target_driver executor_driver = {ws_direct, ws_resolve_stall};
static const ws_target *loaded;
static char *loaded_path;

const ws_target *ws_loaded_target(void) {
    return loaded;
}

const ws_target_driver *ws_loaded_driver(void) {
    return WS_UNLIKELY(loaded->is_program) ? &ws_program_driver : &executor_driver;
}

const char *ws_loaded_path(void) {
    return loaded_path;
}

bool ws_target_has_threads(void) {
    return ws_image()->uses_threads || (ws_stage.executor.flags & WS_REMOTE_WAKE);
}

const char *const ws_flag_names[8] = {
    "WS_REMOTE_WAKE", "WS_REMOTE_SPAWN",    "WS_REMOTE_CANCEL",       "WS_LOCAL_TASKS",
    "WS_LATE_DROPS",  "WS_BORROWED_WAKERS", "WS_NO_SPAWN_IN_DESTROY", "WS_CACHED_CLOCK"};

static int is_plugin(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, ".so") == 0;
}

ws_name_list ws_built_in_names(void) {
    ws_name_list names = {0};
    char *folder = ws_resource_path("executors");
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_plugin, alphasort);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        WS_PUSH(&names, ws_format("%.*s", (int)(strlen(file) - strlen(".so")), file));
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
    return names;
}

/* NULL if there is no such built-in. */
static char *built_in_path(const char *name) {
    if (strchr(name, '/')) return NULL;
    char *relative = ws_format("executors/%s.so", name);
    char *path = ws_resource_path(relative);
    free(relative);
    if (access(path, F_OK) == 0) return path;
    free(path);
    return NULL;
}

bool ws_target_is_built_in(const char *name) {
    char *path = built_in_path(name);
    free(path);
    return path != NULL;
}

static ws_status locate(const ws_target *target) {
    const char *name = target->name;
    loaded_path = target->is_program ? NULL : built_in_path(name);
    if (!loaded_path) loaded_path = realpath(name, NULL);
    if (loaded_path) return WS_OK;
    if (strpbrk(name, "/.") || target->is_program)
        return ws_error(WS_ERR_INPUT, "%s: %s", name, strerror(errno));
    ws_name_list names = ws_built_in_names();
    ws_word suggestion = ws_suggest(name, (const char *const *)names.items, names.count);
    ws_name_list_free(&names);
    return ws_error(WS_ERR_INPUT, "'%s' is neither a built-in executor nor a file%s", name,
                    *suggestion.text ? suggestion.text : "; 'wakesim list' shows the built-ins");
}

static const char *read_loop_table(const ws_loop *(*entry)(void)) {
    if (ws_image_symbol("wakesim_executor"))
        return "it defines both wakesim_executor() and wakesim_loop(); keep one";
    const ws_loop *table = entry();
    return table ? ws_stage_set_loop(table) : "wakesim_loop() returned NULL";
}

static void read_table(void *problem_out) {
    const char **problem = problem_out;
    void *loop_entry = ws_image_symbol("wakesim_loop");
    if (loop_entry) {
        *problem = read_loop_table((const ws_loop *(*)(void))loop_entry);
        return;
    }
    const ws_executor *(*entry)(void) =
        (const ws_executor *(*)(void))ws_image_symbol("wakesim_executor");
    const ws_executor *table = entry ? entry() : NULL;
    if (!entry)
        *problem = ws_image_symbol("main")
                       ? "it defines no wakesim_executor(); for a program, use 'wakesim explore'"
                       : "it defines no wakesim_executor(); does it include <wakesim.h>?";
    else if (!table)
        *problem = "wakesim_executor() returned NULL";
    else if (table->struct_size < offsetof(ws_executor, starvation_bound))
        *problem = "its struct_size is too small; set it to sizeof(ws_executor)";
    else
        ws_stage_set_executor(table);
}

static const char *problem_with_table(const ws_executor *table) {
    if (!table->create) return "its table has no 'create'";
    if (!table->destroy) return "its table has no 'destroy'";
    if (!table->spawn && !table->block_on) return "its table has neither 'spawn' nor 'block_on'";
    if (table->fairness > WS_FAIR_NONE) return "its 'fairness' is not a ws_fairness";
    if (table->flags >> WS_COUNT(ws_flag_names)) return "it sets a flag that this wakesim lacks";
    return NULL;
}

static ws_status load_executor(const char *name) {
    const char *problem = NULL;
    ws_status status = ws_image_load(loaded_path, ws_os_import, read_table, (void *)&problem);
    WS_TRY(ws_options_refusal());
    WS_TRY(status);
    if (!problem) problem = problem_with_table(&ws_stage.executor);
    return problem ? ws_error(WS_ERR_INPUT, "%s: %s", name, problem) : WS_OK;
}

ws_status ws_target_load(const ws_target *target) {
    WS_ASSERT(!loaded);
    loaded = target;
    ws_world.ignore_races = target->ignore_races;
    if (ws_run_size > WS_RUN_SIZE_DEFAULT)
        ws_world.heap_bytes_max = HEAP_BYTES_PER_TASK * ws_run_size;
    WS_TRY(locate(target));
    WS_TRY(ws_options_set(target));
    WS_TRY(target->is_program ? ws_program_load(loaded_path, &target->arguments)
                              : load_executor(target->name));
    return ws_options_check_use();
}

ws_status ws_target_check_can_run(const ws_scenario *scenario) {
    if (ws_stage.executor.spawn || scenario->root != WS_NONE || !scenario->actors.count)
        return WS_OK;
    return ws_error(WS_ERR_INPUT,
                    "it has no 'root', and nothing else runs on %s, which has no 'spawn'",
                    loaded->name);
}

#include "cli/tool.h"

#include "core/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void ws_push_words(ws_arguments *command, char *text) {
    for (char *word = strsep(&text, " \t"); word; word = strsep(&text, " \t"))
        if (*word) WS_PUSH(command, word);
}

static int start(const char **arguments, pid_t *child) {
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int error =
        posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

ws_status ws_tool_run(ws_arguments *command) {
    WS_RESERVE(command, command->count + 1);
    command->items[command->count] = NULL;
    const char *program = command->items[0];
    pid_t child = 0;
    int error = start(command->items, &child);
    if (error) return ws_error(WS_ERR_INPUT, "cannot run %s: %s", program, strerror(error));
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
        return ws_error(WS_ERR_INPUT, "%s failed", program);
    return WS_OK;
}

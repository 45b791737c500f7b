#include "cli/tool.h"

#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void ws_push_words(ws_arguments *command, char *text) {
    for (char *word = strsep(&text, " \t"); word; word = strsep(&text, " \t"))
        if (*word) WS_PUSH(command, word);
}

static int start(const char **arguments, const char *output_path, pid_t *child) {
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output_path)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0666);
    else
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int error =
        posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

ws_status ws_tool_run(ws_arguments *command) {
    return ws_tool_capture(command, NULL);
}

ws_status ws_tool_capture(ws_arguments *command, const char *output_path) {
    WS_RESERVE(command, command->count + 1);
    command->items[command->count] = NULL;
    const char *program = command->items[0];
    pid_t child = 0;
    int error = start(command->items, output_path, &child);
    if (error) return ws_error(WS_ERR_INPUT, "cannot run %s: %s", program, strerror(error));
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
        return ws_error(WS_ERR_INPUT, "%s failed", program);
    return WS_OK;
}

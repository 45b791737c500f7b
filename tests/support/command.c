/* Runs a program as a user would, and reads what it printed. */
#include "support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_MS_MAX = 400 * 1000 };

static char *take_output(int descriptor) {
    char *text = read_file(test_format("/proc/self/fd/%d", descriptor));
    close(descriptor);
    return text;
}

static const char *join(const char *const *words, size_t count, const char *separator) {
    const char *text = words[0];
    for (size_t i = 1; i < count; i++) text = test_format("%s%s%s", text, separator, words[i]);
    return text;
}

/* Appending, since several processes may write to it at once. */
static int open_capture(void) {
    int descriptor = memfd_create("output", MFD_CLOEXEC);
    assert_int_equal(fcntl(descriptor, F_SETFL, O_APPEND), 0);
    return descriptor;
}

/* CTest's own limit would not say which command was stuck. A soak takes as long as it takes. */
static int wait_for(pid_t child, const char *command) {
    struct pollfd ended = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN, 0};
    bool stuck = ended.fd >= 0 && !getenv("WAKESIM_SOAK") && !poll(&ended, 1, COMMAND_MS_MAX);
    close(ended.fd);
    if (stuck) kill(child, SIGKILL);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (stuck) fail_msg("still running after %d s: %s", COMMAND_MS_MAX / 1000, command);
    return status;
}

test_result run_command(const char *const *arguments) {
    size_t count = 0;
    while (arguments[count]) count++;
    test_result result = {.command = join(arguments, count, " ")};

    int out = open_capture();
    int err = open_capture();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    pid_t child = 0;
    int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail_msg("cannot start %s: %s", result.command, strerror(error));

    int status = wait_for(child, result.command);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result.out = take_output(out);
    result.err = take_output(err);
    result.json = test_keep(json_loads(result.out, JSON_REJECT_DUPLICATES, NULL));
    return result;
}

static void show(test_result result) {
    fprintf(stderr, "$ %s\n%s%s[exit status %d]\n", result.command, result.out, result.err,
            result.status);
}

void check_status(test_result result, int expected, const char *file, int line) {
    if (result.status == expected) return;
    show(result);
    fprintf(stderr, "expected exit status %d\n", expected);
    _fail(file, line);
}

const char *text_field(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text) fail_msg("no text called '%s' in the JSON", key);
    return text;
}

json_int_t number_field(const json_t *object, const char *key) {
    const json_t *number = json_object_get(object, key);
    if (!json_is_integer(number)) fail_msg("no whole number called '%s' in the JSON", key);
    return json_integer_value(number);
}

static json_t *findings_of(test_result result) {
    json_t *findings = json_object_get(result.json, "findings");
    if (!json_is_array(findings)) {
        show(result);
        fail_msg("%s", "expected JSON with a list of findings");
    }
    return findings;
}

json_t *finding_at(test_result result, size_t index) {
    json_t *finding = json_array_get(findings_of(result), index);
    if (!finding) {
        show(result);
        fail_msg("expected more than %zu findings", index);
    }
    return finding;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *finding_kinds(test_result result) {
    size_t count = json_array_size(findings_of(result));
    if (!count) return "-";
    const char **kinds = test_keep(ws_alloc(count, sizeof(const char *)));
    for (size_t i = 0; i < count; i++) kinds[i] = text_field(finding_at(result, i), "kind");
    qsort(kinds, count, sizeof(const char *), compare_texts);
    return join(kinds, count, ",");
}

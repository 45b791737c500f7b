#include "support/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMANDS_END = 3, REPLIES_END = 4, SPARE_END = 20 };

static FILE *commands, *replies;
static pid_t browser;
static const char *session;
static int loads, requests, complaints;

static void heed(const json_t *message, const char *text) {
    const char *event = json_string_value(json_object_get(message, "method"));
    if (!event) return;
    loads += strcmp(event, "Page.loadEventFired") == 0;
    requests += strcmp(event, "Network.requestWillBeSent") == 0;
    if (strstr(event, "consoleAPICalled") || strstr(event, "exceptionThrown") ||
        strstr(event, "Log.entryAdded")) {
        fprintf(stderr, "%s\n", text);
        complaints++;
    }
}

static json_t *receive(void) {
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', replies) <= 0)
        fail_msg("chromium has ended:\n%s", read_file("chromium.log"));
    json_t *message = test_keep(json_loads(test_keep(text), 0, NULL));
    heed(message, text);
    return message;
}

static json_t *call(const char *method, json_t *parameters) {
    static int id;
    json_t *command = test_keep(json_pack("{si ss so* ss*}", "id", ++id, "method", method, "params",
                                          parameters, "sessionId", session));
    json_dumpf(command, commands, 0);
    fputc('\0', commands);
    fflush(commands);
    json_t *reply = receive();
    while (json_integer_value(json_object_get(reply, "id")) != id) reply = receive();
    if (json_object_get(reply, "error")) fail_msg("%s: %s", method, json_dumps(reply, 0));
    return json_object_get(reply, "result");
}

/* Returns our end of a pipe whose other end the browser will know by `number`. */
static FILE *connect_as(posix_spawn_file_actions_t *actions, int number) {
    int ends[2];
    bool we_write = number == COMMANDS_END;
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    dup3(ends[!we_write], SPARE_END + number, O_CLOEXEC);
    close(ends[!we_write]);
    posix_spawn_file_actions_adddup2(actions, SPARE_END + number, number);
    return fdopen(ends[we_write], we_write ? "w" : "r");
}

static void start(void) {
    const char *const arguments[] = {"chromium",
                                     "--headless",
                                     "--remote-debugging-pipe",
                                     "--user-data-dir=profile",
                                     "--window-size=1300,900",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     geteuid() == 0 ? "--no-sandbox" : NULL,
                                     NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "chromium.log", O_WRONLY | O_CREAT,
                                     0644);
    commands = connect_as(&actions, COMMANDS_END);
    replies = connect_as(&actions, REPLIES_END);
    int error =
        posix_spawnp(&browser, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(SPARE_END + COMMANDS_END);
    close(SPARE_END + REPLIES_END);
    if (!error) return;
    fprintf(stderr, "cannot start chromium: %s\n", strerror(error));
    skip();
}

void browser_open(const char *path) {
    static const char *const domains[] = {"Page", "Runtime", "Log", "Network"};
    start();
    json_t *target = call("Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    session = text_field(
        call("Target.attachToTarget",
             json_pack("{ss sb}", "targetId", text_field(target, "targetId"), "flatten", true)),
        "sessionId");
    for (size_t i = 0; i < WS_COUNT(domains); i++) call(test_format("%s.enable", domains[i]), NULL);
    const char *url = test_format("file://%s", (char *)test_keep(realpath(path, NULL)));
    call("Page.navigate", json_pack("{ss}", "url", url));
    /* The blank page may have been the one that loaded. */
    while (strcmp(browser_ask("location.protocol + document.readyState"), "file:complete") != 0)
        for (int before = loads; loads == before;) receive();
}

const char *browser_ask(const char *script) {
    json_t *result =
        call("Runtime.evaluate", json_pack("{ss sb sb}", "expression", script, "returnByValue",
                                           true, "awaitPromise", true));
    if (json_object_get(result, "exceptionDetails"))
        fail_msg("%s: %s", script, json_dumps(result, 0));
    json_t *value = json_object_get(json_object_get(result, "result"), "value");
    if (json_is_string(value)) return json_string_value(value);
    return value ? test_keep(json_dumps(value, JSON_ENCODE_ANY)) : "undefined";
}

void browser_press(const char *key) {
    call("Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyDown", "key", key));
    call("Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyUp", "key", key));
}

void browser_close(void) {
    browser_ask("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
    fclose(commands);
    waitpid(browser, NULL, 0);
    assert_int_equal(complaints, 0);
    assert_int_equal(requests, 1);
}

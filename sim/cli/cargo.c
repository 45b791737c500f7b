#include "cli/cargo.h"

#include "cli/tool.h"
#include "core/file.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Profiles of our own leave the project's other builds as they are. Link-time optimisation would
 * run the instrumenting passes a second time. */
#define COMMON_SETTINGS "inherits='release' debug=1 strip=false codegen-units=1 "
#define INSTRUMENTED_SETTINGS                                                                      \
    COMMON_SETTINGS "opt-level=2 lto='off' debug-assertions=true overflow-checks=true"
#define PLAIN_SETTINGS COMMON_SETTINGS "opt-level=3 lto=true"

static char *manifest_of(const char *crate) {
    return strcmp(basename(crate), "Cargo.toml") ? ws_format("%s/Cargo.toml", crate)
                                                 : ws_copy_text(crate);
}

bool ws_is_crate(const char *path) {
    char *manifest = manifest_of(path);
    bool exists = access(manifest, F_OK) == 0;
    free(manifest);
    return exists;
}

/* Naming the target keeps the instrumentation away from build scripts and macros. */
static char *command_words(bool plain) {
    const char *profile = plain ? "wakesim-plain" : "wakesim";
    struct utsname system;
    uname(&system);
    ws_buffer buffer;
    FILE *words = ws_buffer_open(&buffer);
    fprintf(words,
            "rustc --lib --crate-type=cdylib --message-format=json-render-diagnostics "
            "--target=%s-unknown-linux-gnu --profile=%s",
            system.machine, profile);
    char *settings = ws_copy_text(plain ? PLAIN_SETTINGS : INSTRUMENTED_SETTINGS);
    for (char *rest = settings; rest;)
        fprintf(words, " --config=profile.%s.%s", profile, strsep(&rest, " "));
    free(settings);
    return ws_buffer_close(&buffer);
}

static ws_status run_cargo(const char *manifest, bool plain, const ws_arguments *user_flags,
                           const char *messages) {
    char *wrapper = ws_resource_path("rustc-wrapper");
    setenv("RUSTC_WRAPPER", wrapper, 1);
    setenv("WAKESIM_PLAIN", plain ? "yes" : "no", 1);
    const char *cargo = getenv("CARGO");
    char *words = command_words(plain);
    ws_arguments command = {0};
    WS_PUSH(&command, cargo && *cargo ? cargo : "cargo");
    ws_push_words(&command, words);
    WS_PUSH(&command, "--manifest-path");
    WS_PUSH(&command, manifest);
    for (size_t i = 0; i < user_flags->count; i++) WS_PUSH(&command, user_flags->items[i]);
    ws_status status = ws_tool_capture(&command, messages);
    free(command.items);
    free(words);
    free(wrapper);
    return status;
}

/* The crate itself is built last, after any macros, which are shared objects too. */
static char *find_library(char *messages) {
    char *library = NULL;
    while (messages) {
        json_t *message = json_loads(strsep(&messages, "\n"), 0, NULL);
        const json_t *files = json_object_get(message, "filenames");
        const char *file = json_string_value(json_array_get(files, 0));
        if (file) {
            free(library);
            library = ws_copy_text(file);
        }
        json_decref(message);
    }
    return library;
}

static ws_status fetch_library(const char *messages_path, const char *out) {
    char *messages = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(messages_path, &messages, &size));
    char *library = find_library(messages);
    const char *words[] = {"cp", "--", library, out, NULL};
    ws_arguments copy = {words, WS_COUNT(words) - 1, WS_COUNT(words)};
    ws_status status =
        library ? ws_tool_run(&copy) : ws_error(WS_ERR_INPUT, "cargo made no library");
    free(library);
    free(messages);
    return status;
}

ws_status ws_cargo_build(const char *crate, bool plain, const ws_arguments *user_flags,
                         const char *workshop, const char *out) {
    char *manifest = manifest_of(crate);
    char *messages = ws_format("%s/messages.json", workshop);
    ws_status status = run_cargo(manifest, plain, user_flags, messages);
    if (status == WS_OK) status = fetch_library(messages, out);
    free(messages);
    free(manifest);
    return status == WS_OK ? WS_OK
                           : ws_error(status, "cannot build %s: %s", crate, ws_error_message());
}

/* wakesim build: compiles C, C++ or Rust into a shared object that the simulator can load.
 * The compiler's flags come from cmake/wakesim-functions.cmake. */
#include "cli/cargo.h"
#include "cli/commands.h"
#include "cli/tool.h"
#include "core/file.h"
#include "report/finding.h"
#include "report/summary.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *out;
    bool plain, json;
} settings;

typedef enum { INPUT_C, INPUT_CXX, INPUT_COMPILED, INPUT_UNKNOWN } input_kind;

static input_kind kind_of(const char *path) {
    static const char *const endings[INPUT_UNKNOWN] = {" .c .S ", " .cpp .cc .cxx .c++ .C ",
                                                       " .o .a .so "};
    const char *ending = strrchr(path, '.');
    char *word = ws_format(" %s ", ending ? ending : "?");
    input_kind kind = INPUT_C;
    while (kind != INPUT_UNKNOWN && !strstr(endings[kind], word)) kind++;
    free(word);
    return kind;
}

static ws_status check_files(const ws_arguments *inputs, const char *out) {
    struct stat old = {0};
    if (stat(out, &old) == 0 && !S_ISREG(old.st_mode))
        return ws_error(WS_ERR_INPUT, "--out: %s is not an ordinary file", out);
    if (kind_of(out) < INPUT_COMPILED)
        return ws_error(WS_ERR_INPUT, "--out: %s is named like a source file; end it in .so", out);
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        struct stat input;
        if (stat(path, &input) != 0) return ws_error(WS_ERR_INPUT, "%s: %s", path, strerror(errno));
        if (ws_is_crate(path) && inputs->count > 1)
            return ws_error(WS_ERR_INPUT, "%s: a crate is built alone, with no other input", path);
        if (!ws_is_crate(path) && kind_of(path) == INPUT_UNKNOWN)
            return ws_error(WS_ERR_INPUT,
                            "%s: not a .c, .cpp, .cc, .cxx, .o, .a or .so file, nor a folder with "
                            "a Cargo.toml",
                            path);
        if (input.st_dev == old.st_dev && input.st_ino == old.st_ino)
            return ws_error(WS_ERR_INPUT, "--out: %s is also an input", out);
    }
    return WS_OK;
}

/* Runs $CC or $CXX with our flags, the files, and then the user's flags, so that theirs win. */
static ws_status run_compiler(input_kind language, const char *our_flags, const char *const *files,
                              size_t file_count, const ws_arguments *user_flags) {
    const char *variable = language == INPUT_CXX ? "CXX" : "CC";
    const char *compiler = getenv(variable);
    if (!compiler || !compiler[strspn(compiler, " \t")])
        compiler = language == INPUT_CXX ? "c++" : "cc";
    char *words = ws_format("%s -pthread %s", compiler, our_flags);
    ws_arguments command = {0};
    ws_push_words(&command, words);
    for (size_t i = 0; i < file_count; i++) WS_PUSH(&command, files[i]);
    for (size_t i = 0; i < user_flags->count; i++) WS_PUSH(&command, user_flags->items[i]);
    ws_status status = ws_tool_run(&command);
    free(command.items);
    free(words);
    return status;
}

/* clang warns of these when it only compiles. */
static bool is_for_linker(const char *flag) {
    return strlen(flag) > 2 &&
           (!strncmp(flag, "-l", 2) || !strncmp(flag, "-L", 2) || !strncmp(flag, "-Wl,", 4));
}

static ws_status compile(const char *source, const char *object, const ws_arguments *user_flags) {
    const char *flags =
        settings.plain ? "-c " WS_COMPILE_FLAGS : "-c " WS_COMPILE_FLAGS " " WS_INSTRUMENT_FLAGS;
    char *headers = ws_resource_path("include");
    char *prelude = ws_resource_path("prelude.h");
    const char *files[] = {"-isystem", headers, "-include", prelude, source, "-o", object};
    ws_arguments theirs = {0};
    for (size_t i = 0; i < user_flags->count; i++)
        if (!is_for_linker(user_flags->items[i])) WS_PUSH(&theirs, user_flags->items[i]);
    ws_status status = run_compiler(kind_of(source), flags, files, WS_COUNT(files), &theirs);
    free(theirs.items);
    free(prelude);
    free(headers);
    return status == WS_OK ? WS_OK
                           : ws_error(status, "cannot compile %s: %s", source, ws_error_message());
}

static ws_status link_objects(input_kind language, ws_arguments *objects, const char *draft,
                              const ws_arguments *user_flags) {
    WS_PUSH(objects, "-o");
    WS_PUSH(objects, draft);
    WS_PUSH(objects, "-lm");
    ws_status status = run_compiler(language, "-shared " WS_LINK_FLAGS, objects->items,
                                    objects->count, user_flags);
    return status == WS_OK ? WS_OK : ws_error(status, "cannot link: %s", ws_error_message());
}

static ws_status build_sources(const char *workshop, const ws_invocation *invocation,
                               const char *draft) {
    ws_arguments objects = {0};
    input_kind language = INPUT_C;
    ws_status status = WS_OK;
    for (size_t i = 0; i < invocation->operands.count && status == WS_OK; i++) {
        const char *input = invocation->operands.items[i];
        input_kind kind = kind_of(input);
        if (kind == INPUT_CXX) language = kind;
        WS_PUSH(&objects,
                kind == INPUT_COMPILED ? ws_copy_text(input) : ws_format("%s/%zu.o", workshop, i));
        if (kind != INPUT_COMPILED)
            status = compile(input, objects.items[i], &invocation->passed_on);
    }
    size_t object_count = objects.count;
    if (status == WS_OK) status = link_objects(language, &objects, draft, &invocation->passed_on);
    for (size_t i = 0; i < object_count; i++) free((char *)objects.items[i]);
    free(objects.items);
    return status;
}

static ws_status build_in(const char *workshop, const ws_invocation *invocation, const char *out) {
    const char *first = invocation->operands.items[0];
    char *draft = ws_format("%s/draft.so", workshop);
    ws_status status = ws_is_crate(first) ? ws_cargo_build(first, settings.plain,
                                                           &invocation->passed_on, workshop, draft)
                                          : build_sources(workshop, invocation, draft);
    if (status == WS_OK && rename(draft, out) != 0)
        status = ws_error(WS_ERR_SYSTEM, "cannot write %s: %s", out, strerror(errno));
    free(draft);
    return status;
}

/* Works in a folder beside the result, which is then replaced in one step or not at all. */
static ws_status build(const ws_invocation *invocation, const char *out) {
    WS_TRY(check_files(&invocation->operands, out));
    /* Ctrl-C stops the compiler at once, and us after we have tidied up. */
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, &before);

    char *copy = ws_copy_text(out);
    const char *folder = dirname(copy);
    char *workshop = ws_format("%s/.wakesim-build-XXXXXX", folder);
    ws_status status = ws_make_folders(folder);
    if (status == WS_OK && !mkdtemp(workshop))
        status = ws_error(WS_ERR_SYSTEM, "cannot write in %s: %s", folder, strerror(errno));
    if (status == WS_OK) {
        status = build_in(workshop, invocation, out);
        ws_remove_tree(workshop);
    }
    free(workshop);
    free(copy);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

static void report(const char *out) {
    if (settings.json) {
        json_t *result =
            json_pack("{s:o, s:b}", "out", ws_json_text(out), "instrumented", !settings.plain);
        ws_print_json(result);
        json_decref(result);
        return;
    }
    char *word = ws_path_for_shell(out);
    printf("Built %s, %sinstrumented. Next:\n\n"
           "  wakesim check %s      (or explore, for a program with a main)\n",
           out, settings.plain ? "not " : "", word);
    free(word);
}

static char *default_out(const char *first_source) {
    /* A crate is named after its folder, which may be given as "." or by its Cargo.toml. */
    char *path = ws_is_crate(first_source) ? realpath(first_source, NULL) : NULL;
    if (!path) path = ws_copy_text(first_source);
    const char *name = basename(strcmp(basename(path), "Cargo.toml") ? path : dirname(path));
    char *out = ws_format("%.*s.so", (int)strcspn(name, "."), name);
    free(path);
    return out;
}

static ws_exit run(const ws_invocation *invocation) {
    char *out =
        settings.out ? ws_copy_text(settings.out) : default_out(invocation->operands.items[0]);
    ws_status status = build(invocation, out);
    if (status == WS_OK) report(out);
    free(out);
    return status == WS_OK ? WS_EXIT_CLEAN : ws_complain(status);
}

static const ws_flag flags[] = {
    {"out", "FILE", "What to write. By default, the first source's name with .so.", ws_read_text,
     &settings.out, 'o'},
    {"plain", NULL, "No instrumentation: faster, but blind to races and coverage.", ws_read_switch,
     &settings.plain, 0},
    WS_JSON_FLAG(&settings.json),
    {0}};

const ws_command ws_command_build = {
    .name = "build",
    .operands = "SOURCE... | CRATE_DIR [--out PLUGIN.so] [-- FLAGS]",
    .summary = "Build an instrumented plug-in, or a program for explore.",
    .details =
        "Compiles C and C++ files with $CC and $CXX, and links them with any .o, .a and .so\n"
        "files. Atomics become points where threads switch, memory accesses are checked, and\n"
        "the fuzzers get coverage. FLAGS go to both the compiler and the linker.\n\n"
        "A folder with a Cargo.toml is built by cargo, which gets the FLAGS. Its atomics and\n"
        "coverage are instrumented, but not its plain memory accesses.\n\n"
        "  wakesim build adapter.c src/queue.c --out mine.so -- -Isrc -luv\n"
        "  wakesim build my-crate --out mine.so -- --features timers",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .passes_on = true,
    .flags = {flags},
    .run = run,
};

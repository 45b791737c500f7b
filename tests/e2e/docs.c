/* The examples in README.md, docs/ and --help.
 *
 * Wherever a wakesim command is quoted, it and its flags must exist. Those in `sh` blocks and in
 * --help are also run, in order and cut short, and may lack nothing but a file of the reader's own.
 * Other programs are never run. Scenarios and traces must load. */
#include "support/test.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *page; /* For messages. */
static size_t commands_run, files_loaded;

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static char *up_to(const char *text, const char *stops) {
    return test_keep(strndup(text, strcspn(text, stops)));
}

/* What follows the program's name, up to any comment or further command. NULL for other lines. */
static char *arguments_of(const char *line) {
    static const char *const starts[] = {"wakesim ", "scripts/run ", "build/wakesim ",
                                         "wakesim/scripts/run "};
    line += strspn(line, " -$");
    if (starts_with(line, "run: ")) line += strlen("run: ");
    for (size_t i = 0; i < WS_COUNT(starts); i++)
        if (starts_with(line, starts[i])) return up_to(line + strlen(starts[i]), "#|;&");
    return NULL;
}

static void check_names(const char *arguments) {
    char *words = up_to(arguments, "");
    const char *command = strsep(&words, " ");
    if (*command < 'a' || !strcmp(command, "help")) return; /* Such as COMMAND or --version. */
    test_result help = WAKESIM(command, "--help");
    if (help.status) fail_msg("%s: there is no command '%s'", page, command);
    for (const char *word; (word = strsep(&words, " []")) && strcmp(word, "--") != 0;)
        if (starts_with(word, "--") && !strstr(help.out, test_format(" %s ", up_to(word, "="))))
            fail_msg("%s: %s has no flag %s", page, command, word);
}

/* A file is the reader's own unless it should be in the project, or in a folder that an earlier
 * command made. The names of traces and of a fuzzer's inputs are made up. */
static bool lacks_only_readers_file(test_result result) {
    if (strstr(result.err, "found no shard")) return true;
    char *end = strstr(result.err, ": No such file or directory");
    if (!end) return false;
    char *path = end;
    while (path != result.err && path[-1] != ' ') path--;
    path = up_to(starts_with(path, "./") ? path + 2 : path, ":");
    const char *name = basename(path);
    bool is_made_up = strstr(name, ".wkt") || strspn(name, "0123456789abcdef") >= 8;
    if (is_made_up || name == path || file_exists(source_path(path))) return true;
    return !file_exists(up_to(path, "/")) && !file_exists(source_path(up_to(path, "/")));
}

static void run_example(const char *arguments) {
    if (strpbrk(arguments, "$`{<")) return; /* It needs a CI job's variables, or is a pattern. */
    const char *command = test_format(" %s ", up_to(arguments, " "));
    const char *limit = strstr(" check explore fuzz compare ", command) ? "--runs 20 -j1" : "";
    const char *passed_on = strstr(arguments, " -- ");
    if (!passed_on) passed_on = arguments + strlen(arguments);
    test_result result = RUN(
        "sh", "-c",
        test_format("\"$0\" %.*s %s%s", (int)(passed_on - arguments), arguments, limit, passed_on),
        build_path("wakesim"));
    if (result.status <= WS_EXIT_FINDINGS)
        commands_run++;
    else if (result.status != WS_EXIT_USAGE || !lacks_only_readers_file(result))
        fail_msg("%s: 'wakesim %s' gave status %d\n%s%s", page, arguments, result.status,
                 result.out, result.err);
}

static void check_commands(char *text, bool runs) {
    for (char *at; (at = strstr(text, "\\\n"));) at[0] = at[1] = ' ';
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (runs && starts_with(line, "scripts/") && !file_exists(source_path(up_to(line, " "))))
            fail_msg("%s: no such script: %s", page, line);
        const char *arguments = arguments_of(line);
        if (arguments) check_names(arguments);
        if (arguments && runs) run_example(arguments);
    }
}

static void check_loads(test_result result) {
    if (result.status > WS_EXIT_FINDINGS) fail_msg("%s: %s%s", page, result.out, result.err);
    files_loaded++;
}

static void check_block(const char *language, char *text) {
    const char *start = text; /* Output that quotes a scenario is indented. */
    while (*start == '#' && strchr(start, '\n')) start = strchr(start, '\n') + 1;
    if (*language)
        check_commands(text, !strcmp(language, "sh"));
    else if (starts_with(start, "wakesim trace"))
        check_loads(WAKESIM("replay", write_file("example.wkt", text), "--runs", "20"));
    else if (strstr(" task root outside ", test_format(" %s ", up_to(start, " \n"))))
        check_loads(WAKESIM("run", "fifo", write_file("example.wks", text)));
}

static void check_prose(char *line) {
    while (strsep(&line, "`") && line) check_commands(strsep(&line, "`"), false);
}

/* Each page starts in a folder of its own, with a copy of the corpus to read and write. */
static void enter_folder(const char *name) {
    assert_int_equal(mkdir(name, 0777), 0);
    assert_int_equal(chdir(name), 0);
    assert_status(RUN("cp", "-r", source_path("corpus"), "."), 0);
}

static void check_page(const char *path) {
    page = path;
    enter_folder(strrchr(path, '/') + 1);
    char *rest = read_file(path);
    for (char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " ");
        if (!starts_with(line, "```")) {
            check_prose(line);
            continue;
        }
        char *text = rest;
        rest = text ? strstr(text, "```") : NULL;
        if (!rest) break;
        *rest++ = '\0';
        strsep(&rest, "\n");
        check_block(line + 3, text);
    }
    assert_int_equal(chdir(".."), 0);
}

TEST(pages_hold) {
    glob_t *pages = test_keep(ws_alloc(1, sizeof *pages));
    assert_int_equal(glob(source_path("{.,docs}/*.md"), GLOB_BRACE, NULL, pages), 0);
    for (size_t i = 0; i < pages->gl_pathc; i++) check_page(pages->gl_pathv[i]);
    print_message("%zu commands ran, and %zu files loaded\n", commands_run, files_loaded);
    assert_true(commands_run >= 5 && files_loaded >= 5);
}

TEST(ci_examples_name_real_flags) {
    glob_t *files = test_keep(ws_alloc(1, sizeof *files));
    assert_int_equal(glob(source_path("docs/examples/*.yml"), 0, NULL, files), 0);
    for (size_t i = 0; i < files->gl_pathc; i++) {
        page = files->gl_pathv[i];
        /* YAML folds a command's lines into one. */
        check_commands(RUN("sed", "-zE", "s/\\n +--/ --/g", page).out, false);
    }
}

TEST(examples_in_help_hold) {
    char *commands = WAKESIM("complete", "").out;
    for (const char *line; *(line = strsep(&commands, "\n"));) {
        page = up_to(line, "\t");
        enter_folder(page);
        check_commands(WAKESIM(page, "--help").out, true);
        assert_int_equal(chdir(".."), 0);
    }
    assert_true(commands_run >= 5);
}

/* Text, paths and files for tests. */
#include "core/file.h"
#include "support/test.h"

#include <string.h>
#include <unistd.h>

/* Each test's process is short-lived, so it is enough that the leak checker can reach these. */
static WS_LIST(void *) kept;

void *test_keep(void *memory) {
    WS_PUSH(&kept, memory);
    return memory;
}

const char *source_path(const char *relative) {
    return test_format("%s/%s", TEST_SOURCE_FOLDER, relative);
}

const char *build_path(const char *relative) {
    return test_format("%s/%s", TEST_BUILD_FOLDER, relative);
}

const char *plugin_path(const char *name) {
    return build_path(test_format("tests/plugins/%s.so", name));
}

const char *write_file(const char *path, const char *text) {
    if (ws_file_write(path, text, strlen(text)) != WS_OK) fail_msg("%s", ws_error_message());
    return path;
}

char *read_file(const char *path) {
    char *text = NULL;
    size_t size = 0;
    if (ws_file_read(path, &text, &size) != WS_OK) fail_msg("%s", ws_error_message());
    return test_keep(text);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

test_table read_table(const char *path, size_t columns) {
    test_table rows = {0};
    char *rest = read_file(path);
    bool past_heading = false;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        if (!*line || *line == '#') continue;
        char **cells = test_keep(ws_alloc(columns, sizeof(char *)));
        for (size_t i = 0; i < columns; i++) cells[i] = strsep(&line, "\t");
        if (line || !cells[columns - 1])
            fail_msg("%s: the row of %s does not have %zu cells", path, cells[0], columns);
        if (past_heading) WS_PUSH(&rows, cells);
        past_heading = true;
    }
    test_keep(rows.items);
    assert_true(rows.count > 0);
    return rows;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted) return;
    fprintf(stderr, "expected %s'%s' in:\n%s\n", wanted ? "" : "no ", part, text);
    _fail(file, line);
}

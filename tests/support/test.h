/* What every test file includes. Write `TEST(name) { ... }` with cmocka's assertions; nothing has
 * to be listed anywhere.
 *
 * Each test runs in a process of its own, so it may load a plug-in or set the environment, and
 * starts in an empty scratch folder, which is kept afterwards under build/tests/scratch. All that
 * these helpers return lives until the test ends.
 *
 *     build/tests/unit FILE [TEST]      build/tests/e2e FILE [TEST]      ctest -R e2e/FILE */
#pragma once

#include "core/base.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(__FILE__, #name, name);                                                      \
    }                                                                                              \
    static void name(void)

void test_register(const char *file, const char *name, void (*body)(void));

/* ---- Text and files ---- */

void *test_keep(void *memory); /* Spares a test the free(). */
#define test_format(...) ((char *)test_keep(ws_format(__VA_ARGS__)))

const char *source_path(const char *relative); /* Such as "corpus/scenarios/gate.wks". */
const char *build_path(const char *relative);
const char *plugin_path(const char *name); /* Built from NAME.c anywhere under tests/plugins. */

const char *write_file(const char *path, const char *text); /* Makes folders. Returns the path. */
char *read_file(const char *path);
bool file_exists(const char *path);

/* A tab-separated file, without its heading and its `#` lines. Every row has `columns` cells. */
typedef WS_LIST(char **) test_table;
test_table read_table(const char *path, size_t columns);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* ---- Commands ---- */

typedef struct {
    const char *command; /* For messages. */
    int status;          /* 128 + N after signal N. */
    char *out, *err;
    json_t *json; /* Standard output, or NULL if that is not one JSON object or array. */
} test_result;

/* No shell is involved, and standard input is empty. A NULL argument ends the list. */
test_result run_command(const char *const *arguments);
#define RUN(...) run_command((const char *const[]){__VA_ARGS__, NULL})
#define WAKESIM(...) RUN(build_path("wakesim"), __VA_ARGS__)

/* A failure shows the command and all that it printed. */
#define assert_status(result, expected) check_status(result, expected, __FILE__, __LINE__)
void check_status(test_result result, int expected, const char *file, int line);

/* These fail the test if the field is missing or of another type. */
const char *text_field(const json_t *object, const char *key);
json_int_t number_field(const json_t *object, const char *key);

json_t *finding_at(test_result result, size_t index);
/* The kind of each finding, sorted and joined: "busy-spin,lost-wakeup", or "-" for none. */
const char *finding_kinds(test_result result);

#include "support/verdict.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUICK_RUNS = 4000,
    CLEAN_RUNS = 1000000,
    TASKS_MAX = 4,
    STATEMENTS_MAX = 10,
    PREEMPTIONS_MAX = 3
};
enum { EXECUTOR, WITH, FINDINGS, ALSO, PREEMPTIONS, COLUMNS };

static test_result check(const test_verdict *expected, uint64_t runs) {
    const char *const *options = expected->options;
    return WAKESIM("check", expected->executor, "--json", "--seed", "1", "--runs",
                   test_format("%" PRIu64, runs), options[0] ? "-o" : NULL, options[0],
                   options[1] ? "-o" : NULL, options[1]);
}

typedef struct {
    bool missing, unwanted;
} mismatch;

static mismatch compare_kinds(const test_verdict *expected, test_result result) {
    char *wanted = test_format("%s", expected->findings);
    char *found = test_format("%s", finding_kinds(result));
    const char *next = strsep(&wanted, ","); /* Both lists are sorted. */
    bool unwanted = false;
    for (const char *kind = strsep(&found, ","); kind; kind = strsep(&found, ",")) {
        if (next && strcmp(kind, next) == 0)
            next = strsep(&wanted, ",");
        else
            unwanted |= !expected->also || !strstr(expected->also, kind);
    }
    return (mismatch){next != NULL, unwanted};
}

/* What is wrong with the result, or NULL. */
static const char *objection(const test_verdict *expected, test_result result) {
    if (!result.json) return test_format("status %d: %s", result.status, result.err);
    mismatch kinds = compare_kinds(expected, result);
    if (kinds.missing || kinds.unwanted)
        return test_format("expected %s, got %s", expected->findings, finding_kinds(result));
    bool clean = strcmp(expected->findings, "-") == 0;
    if (result.status != (clean ? WS_EXIT_CLEAN : WS_EXIT_FINDINGS))
        return test_format("status %d: %s", result.status, result.err);
    if (clean && number_field(result.json, "cut_short") != 0) return "runs were cut short";
    size_t index = 0;
    json_t *finding = NULL;
    json_array_foreach(json_object_get(result.json, "findings"), index, finding) {
        json_int_t tasks = number_field(finding, "tasks");
        json_int_t statements = number_field(finding, "statements");
        if (tasks > expected->tasks_max || statements > expected->statements_max)
            return test_format("shrunk only to %lld tasks and %lld statements", tasks, statements);
        json_int_t preemptions = number_field(finding, "preemptions");
        if (preemptions > expected->preemptions_max &&
            strstr(expected->findings, text_field(finding, "kind")))
            return test_format("shrunk only to %lld preemptions", preemptions);
    }
    return NULL;
}

static uint64_t first_runs(const test_verdict *expected) {
    if (getenv("WAKESIM_SOAK")) return expected->runs;
    return getenv("WAKESIM_BRIEF") ? QUICK_RUNS / 4 : QUICK_RUNS;
}

bool verdict_holds(test_verdict expected) {
    uint64_t runs = first_runs(&expected);
    test_result result = check(&expected, runs);
    bool faulty = strcmp(expected.findings, "-") != 0;
    while (faulty && runs < expected.runs && compare_kinds(&expected, result).missing) {
        runs = WS_MIN(4 * runs, expected.runs);
        result = check(&expected, runs);
    }
    const char *wrong = objection(&expected, result);
    if (wrong) fprintf(stderr, "%s\n    %s\n", result.command, wrong);
    return !wrong;
}

static void assert_rows(const char *manifest, bool correct, uint64_t runs) {
    test_table rows = read_table(source_path(test_format("tests/executors/%s", manifest)), COLUMNS);
    size_t tried = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < rows.count; i++) {
        char **row = rows.items[i];
        if ((strcmp(row[FINDINGS], "-") == 0) != correct) continue;
        const char *first = strsep(&row[WITH], ",");
        tried++;
        wrong += !verdict_holds((test_verdict){
            .executor = build_path(test_format("tests/executors/%s.so", row[EXECUTOR])),
            .options = {test_format("with=%s", first),
                        row[WITH] ? test_format("and=%s", row[WITH]) : NULL},
            .findings = row[FINDINGS],
            .also = strcmp(row[ALSO], "-") != 0 ? row[ALSO] : NULL,
            .runs = runs,
            .tasks_max = TASKS_MAX,
            .statements_max = STATEMENTS_MAX,
            .preemptions_max = strtol(row[PREEMPTIONS], NULL, 10)});
    }
    if (wrong || !tried) fail_msg("%zu of %zu executors were misjudged", wrong, tried);
}

void assert_correct_rows(const char *manifest) {
    assert_rows(manifest, true, CLEAN_RUNS);
}

void assert_faulty_rows(const char *manifest, uint64_t runs) {
    assert_rows(manifest, false, runs);
}

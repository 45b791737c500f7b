/* Every row of corpus/scenarios/expected.tsv: what is said, in order, and the exact findings. */
#include "support/test.h"

#include <string.h>

enum { SCENARIO, EXECUTOR, OPTION, FINDINGS, SAID, COLUMNS };

static test_result run_row(char **row, const char *flag) {
    const char *scenario = source_path(test_format("corpus/scenarios/%s", row[SCENARIO]));
    const char *option_flag = strcmp(row[OPTION], "-") != 0 ? "-o" : NULL;
    test_result result = WAKESIM("run", row[EXECUTOR], scenario, flag, option_flag, row[OPTION]);
    assert_status(result, strcmp(row[FINDINGS], "-") != 0 ? WS_EXIT_FINDINGS : WS_EXIT_CLEAN);
    return result;
}

static void assert_cell(test_result result, const char *got, const char *expected) {
    if (strcmp(got, expected) != 0)
        fail_msg("%s\ngave '%s', not '%s'", result.command, got, expected);
}

static test_table expectations(void) {
    return read_table(source_path("corpus/scenarios/expected.tsv"), COLUMNS);
}

TEST(each_scenario_gives_its_findings) {
    test_table rows = expectations();
    for (size_t i = 0; i < rows.count; i++) {
        test_result result = run_row(rows.items[i], "--json");
        assert_cell(result, finding_kinds(result), rows.items[i][FINDINGS]);
    }
}

TEST(each_scenario_says_its_lines_in_order) {
    test_table rows = expectations();
    for (size_t i = 0; i < rows.count; i++) {
        test_result result = run_row(rows.items[i], "--say");
        for (char *end = strchr(result.out, '\n'); end; end = strchr(end + 1, '\n'))
            *end = end[1] ? ' ' : '\0';
        assert_cell(result, result.out, rows.items[i][SAID]);
    }
}

#include "cli/compare_flags.h"

#include "core/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUNS_DEFAULT = 500, SAMPLES_MAX = 20000000, EXECUTORS_MAX = 64 };

ws_compare_request ws_cli_compare = {.suite = {.first_seed = 1, .runs_each = RUNS_DEFAULT},
                                     .out = "wakesim-out"};

static ws_status add_workload(const char *name, void *suite) {
    return ws_suite_add_workload(suite, name);
}

static ws_status read_workloads(const char *text, void *suite) {
    return ws_read_each(text, add_workload, suite);
}

static ws_status read_file(const char *path, void *suite) {
    return ws_suite_add_file(suite, path);
}

static ws_status add_threshold(const char *text, void *thresholds) {
    const char *equals = strchr(text, '=');
    const char *number = equals ? equals + 1 : "";
    char *end = NULL;
    double percent = strtod(number, &end);
    if (!isdigit((unsigned char)*number) || strcmp(end, "%") != 0 || percent > 1e12)
        return ws_error(WS_ERR_INPUT, "'%s' is not of the form METRIC=N%%, such as delay-p99=10%%",
                        text);
    char *name = ws_format("%.*s", (int)(equals - text), text);
    size_t metric = 0;
    ws_status status = ws_parse_name("metric", name, ws_metric_names, WS_METRICS, &metric);
    free(name);
    if (status == WS_OK)
        WS_PUSH((ws_thresholds *)thresholds, (ws_threshold){(ws_metric)metric, percent});
    return status;
}

static ws_status read_thresholds(const char *text, void *thresholds) {
    return ws_read_each(text, add_threshold, thresholds);
}

const ws_flag ws_compare_flags[] = {
    {"workload", "NAME", "A named workload, or 'generated'. May be repeated.", read_workloads,
     &ws_cli_compare.suite, 0},
    {"scenario", "FILE", "A scenario file, whatever its name ends in. May be repeated.", read_file,
     &ws_cli_compare.suite, 0},
    {"runs", "N", "Runs of each workload and file. Default 500.", ws_read_count,
     &ws_cli_compare.suite.runs_each, 0},
    {"seed", "S", "The first seed. Default 1.", ws_read_number, &ws_cli_compare.suite.first_seed,
     0},
    {"jobs", "J", "Worker processes. Default: one for each core.", ws_read_jobs,
     &ws_cli_compare.jobs, 'j'},
    {"threshold", "METRIC=N%", "Exit 1 if any is over N% worse than the first. May be repeated.",
     read_thresholds, &ws_cli_compare.thresholds, 0},
    {"programs", NULL, "Compare programs, as 'explore' runs them. Arguments follow --.",
     ws_read_switch, &ws_cli_compare.programs, 0},
    {"markdown", NULL, "Print Markdown, for a pull request.", ws_read_switch,
     &ws_cli_compare.markdown, 0},
    {"html", "FILE", "Also write a page, with distributions and timelines.", ws_read_text,
     (void *)&ws_cli_compare.html_path, 0},
    {"out", "DIR", "The folder for the traces of findings. Default wakesim-out.", ws_read_text,
     (void *)&ws_cli_compare.out, 0},
    {0}};

/* The separator before the next `name=`, or NULL. Other ones belong to a path or a value. */
static char *next_option(char *text, const char *separators) {
    for (char *at = text; (at = strpbrk(at, separators)); at++) {
        size_t length = strcspn(at + 1, ":,=/");
        if (length && at[1 + length] == '=') return at;
    }
    return NULL;
}

static ws_status add_executor(const char *label, const ws_invocation *invocation) {
    char *name = ws_copy_text(label);
    ws_trial trial = {.label = label,
                      .target = {.name = name,
                                 .is_program = ws_cli_compare.programs,
                                 .arguments = invocation->passed_on}};
    for (size_t i = 0; i < ws_cli_target.options.count; i++)
        WS_PUSH(&trial.target.options, ws_cli_target.options.items[i]);
    bool is_file = access(label, F_OK) == 0;
    for (char *at = is_file ? NULL : next_option(name, ":"); at; at = next_option(at, ":,")) {
        *at++ = '\0';
        WS_PUSH(&trial.target.options, at);
    }
    WS_PUSH(&ws_cli_compare.trials, trial);
    if (strchr(name, ':') && access(name, F_OK) != 0)
        return ws_error(WS_ERR_INPUT, "'%s' is neither a file nor of the form EXECUTOR:name=value",
                        label);
    return WS_OK;
}

static ws_status complete_suite(ws_suite *suite, const ws_invocation *invocation) {
    suite->generator = ws_cli_workload.generator;
    if (ws_cli_compare.programs && suite->groups.count)
        return ws_error(WS_ERR_INPUT, "a program takes no scenario or workload");
    if (ws_cli_compare.programs) ws_suite_add_main(suite);
    if (!ws_cli_compare.programs && invocation->passed_on.count)
        return ws_error(WS_ERR_INPUT, "arguments after -- are only for --programs");
    return suite->groups.count ? WS_OK : ws_suite_add_all_workloads(suite);
}

ws_status ws_cli_read_comparison(const ws_invocation *invocation) {
    ws_suite *suite = &ws_cli_compare.suite;
    for (size_t i = 0; i < invocation->operands.count; i++) {
        const char *operand = invocation->operands.items[i];
        WS_TRY(ws_path_ends_in(operand, ".wks") ? ws_suite_add_file(suite, operand)
                                                : add_executor(operand, invocation));
    }
    size_t count = ws_cli_compare.trials.count;
    if (count < 2 || count > EXECUTORS_MAX)
        return ws_error(WS_ERR_INPUT, "a comparison takes from 2 to %d executors", EXECUTORS_MAX);
    if (ws_cli_json && ws_cli_compare.markdown)
        return ws_error(WS_ERR_INPUT, "--json and --markdown both want standard output");
    WS_TRY(complete_suite(suite, invocation));
    if (suite->runs_each > SAMPLES_MAX / count / suite->groups.count)
        return ws_error(WS_ERR_INPUT, "--runs: the limit is %s over all executors and workloads",
                        ws_count_word(SAMPLES_MAX).text);
    return WS_OK;
}

#include "cli/target_flags.h"

#include "core/words.h"
#include "scenario/parse.h"
#include "scenario/pool.h"

ws_target ws_cli_target;
ws_workload ws_cli_workload = {.first_seed = 1};
bool ws_cli_json;

static ws_status read_run_size(const char *text, void *target) {
    return ws_parse_number(text, WS_RUN_SIZE_MIN, WS_RUN_SIZE_MAX, target);
}

static ws_status leave_out(const char *keyword, void *settings) {
    return ws_generator_leave_out(settings, keyword);
}

static ws_status read_without(const char *text, void *settings) {
    return ws_read_each(text, leave_out, settings);
}

const ws_flag ws_target_flags[] = {
    {"option", "NAME=VALUE", "An option for the executor. May be repeated.", ws_read_texts,
     &ws_cli_target.options, 'o'},
    {"run-size", "N", "The most tasks in a run, which may take 16 N polls. Default 1000000.",
     read_run_size, &ws_run_size, 0},
    WS_JSON_FLAG(&ws_cli_json),
    {0}};

const ws_flag ws_generator_flags[] = {
    {"without", "STATEMENT", "Generate no such statement. May be repeated.", read_without,
     &ws_cli_workload.generator, 0},
    {"max-tasks", "N", "Generate at most this many tasks a run. Default 2100.", ws_read_count,
     &ws_cli_workload.generator.max_tasks, 0},
    {0}};

static ws_status load_scenarios(const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        WS_PUSH(&ws_cli_workload.given, (ws_given_scenario){.path = paths[i]});
        ws_given_scenario *given = &ws_cli_workload.given.items[ws_cli_workload.given.count - 1];
        WS_TRY(ws_scenario_load(&given->scenario, given->path));
    }
    return WS_OK;
}

static ws_status check_scenarios_can_run(void) {
    for (size_t i = 0; i < ws_cli_workload.given.count; i++) {
        const ws_given_scenario *given = &ws_cli_workload.given.items[i];
        if (ws_target_check_can_run(&given->scenario) != WS_OK)
            return ws_error(WS_ERR_INPUT, "%s: %s", given->path, ws_error_message());
    }
    return WS_OK;
}

ws_status ws_cli_load(const ws_invocation *invocation) {
    WS_TRY(load_scenarios(invocation->operands.items + 1, invocation->operands.count - 1));
    ws_cli_target.name = invocation->operands.items[0];
    ws_cli_target.arguments = invocation->passed_on;
    WS_TRY(ws_target_load(&ws_cli_target));
    return check_scenarios_can_run();
}

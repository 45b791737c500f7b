#include "campaign/process.h"
#include "cli/commands.h"
#include "cli/target_flags.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/text.h"
#include "scenario/scene.h"

#include <stdlib.h>

static void describe(void *name, FILE *out) {
    ws_cli_target.name = name;
    const char *text = ws_target_load(&ws_cli_target) == WS_OK ? ws_stage.executor.description
                                                               : ws_error_message();
    fputs(text ? text : "", out);
}

static ws_exit list_built_ins(const ws_invocation *invocation) {
    (void)invocation;
    ws_name_list names = ws_built_in_names();
    if (!names.count)
        return ws_complain(ws_error(
            WS_ERR_SYSTEM, "the built-in executors are not in lib/wakesim beside the program"));
    json_t *executors = json_array();
    for (size_t i = 0; i < names.count; i++) {
        char *description = NULL;
        size_t size = 0;
        ws_isolate_output(describe, names.items[i], &description, &size);
        json_array_append_new(executors, json_pack("{so so}", "name", ws_json_text(names.items[i]),
                                                   "description", ws_json_text(description)));
        if (!ws_cli_json) {
            ws_print_styled(stdout, WS_BOLD, "%s\n", names.items[i]);
            ws_print_wrapped(stdout, 4, description);
        }
        free(description);
    }
    json_t *result = json_pack("{so}", "executors", executors);
    if (ws_cli_json) ws_print_json(result);
    json_decref(result);
    ws_name_list_free(&names);
    return WS_EXIT_CLEAN;
}

static const ws_flag flags[] = {WS_JSON_FLAG(&ws_cli_json), {0}};

const ws_command ws_command_list = {
    .name = "list",
    .operands = "",
    .summary = "List the built-in executors.",
    .details = "Each is an ordinary plug-in, and several have a fault to learn from.\n\n"
               "  wakesim list",
    .flags = {flags},
    .run = list_built_ins};

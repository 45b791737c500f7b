/* wakesim convert: between fuzzer inputs and scenarios. */
#include "campaign/corpus.h"
#include "campaign/trace.h"
#include "cli/commands.h"
#include "core/file.h"
#include "scenario/parse.h"
#include "scenario/print.h"

#include <stdlib.h>
#include <string.h>

static const char *corpus;

static const ws_flag flags[] = {
    {"corpus", "DIR", "Add the files to this corpus as inputs.", ws_read_text, (void *)&corpus, 0},
    {0}};

static ws_status read_bytes(ws_input *input, const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(path, &bytes, &size));
    ws_input_read(input, (uint8_t *)bytes, size);
    ws_status status = ws_input_check_version(path, (uint8_t *)bytes, size);
    free(bytes);
    return status;
}

static ws_status read_input(ws_input *input, const char *path) {
    bool is_trace = ws_path_ends_in(path, ".wkt");
    if (!is_trace && !ws_path_ends_in(path, ".wks")) return read_bytes(input, path);
    ws_trace trace = {0};
    ws_status status =
        is_trace ? ws_trace_load(&trace, path) : ws_scenario_load(&trace.run.scenario, path);
    const ws_choice_source choices = {is_trace ? 0 : WS_CHOICES_ALL, 0, &trace.run.schedule};
    if (status == WS_OK && ws_input_encode(input, &trace.run.scenario, &choices) != WS_OK)
        status = ws_error(WS_ERR_INPUT, "%s: %s", path, ws_error_message());
    ws_trace_free(&trace);
    return status;
}

static ws_status convert(const char *path) {
    ws_input input = {0};
    WS_TRY(read_input(&input, path));
    if (corpus) return ws_corpus_add(corpus, &input);
    ws_case run = {0};
    ws_input_decode(&input, &(ws_generator_settings){0}, &run.scenario, &run.schedule);
    ws_scenario_print(stdout, &run.scenario, "", NULL);
    for (size_t i = 0; i < run.schedule.count; i++) {
        const ws_decision *decision = &run.schedule.items[i];
        if (!((input.seeded_kinds >> decision->kind) & 1))
            printf("# %s choice %u takes option %u.\n", ws_choice_names[decision->kind],
                   decision->index, decision->value);
    }
    ws_case_free(&run);
    return WS_OK;
}

static ws_exit run(const ws_invocation *invocation) {
    for (size_t i = 0; i < invocation->operands.count; i++) {
        if (i && !corpus) putchar('\n');
        ws_status status = convert(invocation->operands.items[i]);
        if (status != WS_OK) return ws_complain(status);
    }
    return WS_EXIT_CLEAN;
}

const ws_command ws_command_convert = {
    .name = "convert",
    .operands = "FILE... [--corpus DIR]",
    .summary = "Show a fuzzer's input as a scenario, or make inputs from scenarios and traces.",
    .details = "A FILE that does not end in .wks or .wkt is a fuzzer's input.\n\n"
               "  wakesim convert crash-8c1f > crash.wks\n"
               "  wakesim convert mine/*.wks wakesim-out/*.wkt --corpus corpus",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .flags = {flags},
    .run = run};

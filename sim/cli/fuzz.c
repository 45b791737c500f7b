#include "campaign/fuzz.h"

#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "core/words.h"

static const char *const feedback_names[] = {"none", "code", "states", "both"};
static ws_fuzz_settings settings = {.feedback = WS_FEEDBACK_BOTH};

static ws_status read_engine(const char *text, void *engine) {
    size_t index = 0;
    WS_TRY(ws_parse_name("engine", text, ws_engine_names, WS_ENGINES, &index));
    *(ws_engine *)engine = (ws_engine)index;
    return WS_OK;
}

static ws_status read_feedback(const char *text, void *feedback) {
    size_t index = 0;
    WS_TRY(ws_parse_name("feedback", text, feedback_names, WS_COUNT(feedback_names), &index));
    *(uint32_t *)feedback = (uint32_t)index;
    return WS_OK;
}

static const ws_flag flags[] = {
    {"engine", "NAME", "libfuzzer (the default) or afl.", read_engine, &settings.engine, 0},
    {"corpus", "DIR", "Inputs to start from. May be repeated; new ones go to the first.",
     ws_read_texts, &settings.corpora, 0},
    {"feedback", "KIND", "What guides the engine: code, states, both (the default) or none.",
     read_feedback, &settings.feedback, 0},
    {"program", NULL, "EXECUTOR is a threaded program, with its arguments after --.",
     ws_read_switch, &ws_cli_target.is_program, 0},
    {0}};

static json_t *facts_json(const ws_fuzz_facts *facts) {
    uint32_t heeded =
        settings.feedback & (facts->instrumented ? WS_FEEDBACK_BOTH : WS_FEEDBACK_STATES);
    return json_pack("{ss ss sb sI sI so*}", "engine", ws_engine_names[settings.engine], "feedback",
                     feedback_names[heeded], "instrumented", facts->instrumented, "inputs",
                     (json_int_t)facts->inputs, "corpus", (json_int_t)facts->corpus, "stability",
                     facts->stability > 0 ? json_real(facts->stability) : NULL);
}

static ws_exit run(const ws_invocation *invocation) {
    ws_campaign campaign;
    ws_campaign_result result = {0};
    ws_fuzz_facts facts = {0};
    if (ws_cli_target.is_program ? invocation->operands.count > 1 : invocation->passed_on.count > 0)
        return ws_complain(ws_error(WS_ERR_INPUT, "an executor takes scenarios, and a --program "
                                                  "takes arguments after --"));
    ws_status status = ws_cli_prepare_campaign(invocation, &campaign);
    if (status == WS_OK) status = ws_fuzz(&campaign, &settings, &result, &facts);
    ws_exit failure = status == WS_OK ? WS_EXIT_CLEAN : ws_complain(status);
    if (failure && !result.totals.runs) return failure;
    json_t *extra = facts_json(&facts);
    if (failure) json_object_set_new(extra, "doubt", json_string("the campaign ended in an error"));
    /* They were only a start, and were made to keep the contract. */
    campaign.workload.given.count = 0;
    ws_exit outcome = ws_cli_conclude(&campaign, &result, extra);
    return failure ? failure : outcome;
}

const ws_command ws_command_fuzz = {
    .name = "fuzz",
    .operands = "EXECUTOR [SCENARIO...]",
    .summary = "The same, guided by coverage, on libFuzzer or AFL++.",
    .details =
        "Mutates scenarios and schedules, and keeps those that reach new code or states. It finds\n"
        "bugs that need several conditions at once. Given scenarios join the corpus. With no "
        "limit\n"
        "it stops after 10 seconds.\n\n"
        "  wakesim fuzz ./mine.so --corpus corpus --time 10m\n"
        "  wakesim fuzz shared-flag --engine afl",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .passes_on = true,
    .flags = {flags, ws_campaign_flags, ws_report_flags, ws_generator_flags, ws_target_flags},
    .run = run};

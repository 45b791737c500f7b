#include "campaign/trace.h"
#include "cli/commands.h"
#include "core/file.h"
#include "report/page.h"
#include "report/text.h"
#include "report/timeline_forms.h"

static const char *html_path, *chrome_path, *executor;
static ws_arguments options;

static const ws_flag flags[] = {
    {"html", "FILE", "Write one page that works offline.", ws_read_text, (void *)&html_path, 0},
    {"chrome", "FILE", "Write a Chrome trace, for ui.perfetto.dev.", ws_read_text,
     (void *)&chrome_path, 0},
    {"executor", "E", "Run it on this executor, with those of its options that it reads.",
     ws_read_text, (void *)&executor, 0},
    {"option", "NAME=VALUE", "An option for the executor. May be repeated.", ws_read_texts,
     &options, 'o'},
    {0}};

static ws_status show(const ws_story *story, const char *trace_path) {
    if (!html_path && !chrome_path) ws_timeline_text(stdout, story);
    if (chrome_path) {
        ws_buffer buffer;
        ws_timeline_chrome(ws_buffer_open(&buffer), story);
        WS_TRY(ws_buffer_save(&buffer, chrome_path));
    }
    if (!html_path) return WS_OK;
    json_t *timelines = json_pack("[o]", ws_timeline_json(story, trace_path));
    ws_status status = ws_page_save(html_path, NULL, timelines);
    json_decref(timelines);
    return status;
}

static ws_exit view(const ws_invocation *invocation) {
    static ws_trace trace;
    const char *path = invocation->operands.items[0];
    ws_status status = ws_trace_load(&trace, path);
    if (status == WS_OK && ws_trace_load_target(&trace, executor, &options) != WS_OK)
        status = ws_error(WS_ERR_INPUT, "%s: %s", path, ws_error_message());
    if (status != WS_OK) return ws_complain(status);

    ws_choice_source choices = ws_case_choices(&trace.run);
    ws_recording recording = {0};
    ws_record(&recording, &trace.run.scenario, &choices,
              trace.has_finding ? WS_KIND_BIT(trace.kind) : 0);
    if (ws_recorded_outcome(&recording)->hash != trace.hash)
        ws_print_styled(stderr, WS_PLAIN,
                        "wakesim: this is not the run that %s saved, but what its decisions lead "
                        "to now\n",
                        path);
    ws_story story;
    ws_story_open(&story, &trace.run.scenario, &recording, false);
    status = show(&story, path);
    ws_story_close(&story);
    ws_recording_free(&recording);
    return status == WS_OK ? WS_EXIT_CLEAN : ws_complain(status);
}

const ws_command ws_command_view = {
    .name = "view",
    .operands = "TRACE",
    .summary = "Show a saved run as a timeline.",
    .details =
        "It runs the trace again, and draws a lane for each task, outside actor and thread.\n"
        "With neither --html nor --chrome, it draws in the terminal. 'wakesim run --save'\n"
        "makes a trace of any run.\n\n"
        "  wakesim view wakesim-out/lost-wakeup-1a2b3c4d-mine.wkt --html bug.html",
    .operands_min = 1,
    .operands_max = 1,
    .flags = {flags},
    .run = view};

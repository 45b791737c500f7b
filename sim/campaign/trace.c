#include "campaign/trace.h"

#include "core/file.h"
#include "core/words.h"
#include "scenario/pool.h"
#include "scenario/print.h"
#include "world/image.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { DECISIONS_PER_LINE = 10 };

static const char *own(ws_trace *trace, char *text) {
    WS_PUSH(&trace->texts, text);
    return text;
}

void ws_trace_begin(ws_trace *trace, const ws_case *run) {
    const ws_target *target = ws_loaded_target();
    trace->target = (ws_target){.name = target->name,
                                .is_program = target->is_program,
                                .ignore_races = target->ignore_races};
    for (size_t i = 0; i < target->options.count; i++)
        WS_PUSH(&trace->target.options, target->options.items[i]);
    for (size_t i = 0; i < target->arguments.count; i++)
        WS_PUSH(&trace->target.arguments, target->arguments.items[i]);
    if (target->name[0] != '/' && !ws_target_is_built_in(target->name))
        trace->folder = own(trace, getcwd(NULL, 0));
    trace->build_id = ws_image()->build_id;
    trace->run_size = ws_run_size == WS_RUN_SIZE_DEFAULT ? 0 : ws_run_size;
    ws_case_copy(&trace->run, run);
}

/* The rest of the line is the value, so what a line cannot hold is written as %XX. */
static void print_field(FILE *out, const char *key, const char *value) {
    fprintf(out, "%s ", key);
    for (const char *at = value; *at; at++) {
        unsigned char letter = (unsigned char)*at;
        bool outer_space = letter == ' ' && (at == value || !at[1]);
        fprintf(out, iscntrl(letter) || letter == '%' || outer_space ? "%%%02X" : "%c", letter);
    }
    fputc('\n', out);
}

static void print_decisions(FILE *out, const ws_schedule *schedule) {
    for (size_t i = 0, on_line = 0; i < schedule->count; i++) {
        const ws_decision *decision = &schedule->items[i];
        if (on_line++ == 0) fprintf(out, "  %s", ws_choice_names[decision->kind]);
        fprintf(out, " %" PRIu32 "=%" PRIu32, decision->index, decision->value);
        if (i + 1 < schedule->count && decision[1].kind == decision->kind &&
            on_line < DECISIONS_PER_LINE)
            continue;
        fputc('\n', out);
        on_line = 0;
    }
}

void ws_trace_print(FILE *out, const ws_trace *trace) {
    const ws_target *target = &trace->target;
    fprintf(out, "wakesim trace %d\n", WS_TRACE_VERSION);
    print_field(out, target->is_program ? "program" : "executor", target->name);
    if (trace->folder) print_field(out, "folder", trace->folder);
    for (size_t i = 0; i < target->options.count; i++)
        print_field(out, "option", target->options.items[i]);
    for (size_t i = 0; i < target->arguments.count; i++)
        print_field(out, "argument", target->arguments.items[i]);
    if (trace->build_id) print_field(out, "build", trace->build_id);
    if (target->ignore_races) print_field(out, "ignore", ws_kind_names[WS_DATA_RACE]);
    if (trace->run_size) fprintf(out, "run-size %" PRIu64 "\n", trace->run_size);
    if (trace->has_finding) {
        print_field(out, "finding", ws_kind_names[trace->kind]);
        print_field(out, "fingerprint", ws_hex_word(trace->fingerprint).text);
    }
    print_field(out, "hash", ws_hex_word(trace->hash).text);
    fputs("scenario\n", out);
    ws_scenario_print(out, &trace->run.scenario, "  ", NULL);
    fputs("decisions\n", out);
    print_decisions(out, &trace->run.schedule);
    fputs("end\n", out);
}

ws_status ws_trace_save(const ws_trace *trace, const char *path) {
    ws_buffer buffer;
    ws_trace_print(ws_buffer_open(&buffer), trace);
    return ws_buffer_save(&buffer, path);
}

ws_status ws_trace_load_target(ws_trace *trace, const char *executor, const ws_texts *options) {
    ws_target *target = &trace->target;
    if (executor) {
        target->name = executor;
        target->optional_options = target->options.count;
    } else if (trace->folder && access(target->name, F_OK) != 0) {
        const char *path = own(trace, ws_format("%s/%s", trace->folder, target->name));
        if (access(path, F_OK) == 0) target->name = path;
    }
    for (size_t i = 0; options && i < options->count; i++)
        WS_PUSH(&target->options, options->items[i]);
    if (trace->run_size) ws_run_size = trace->run_size;
    WS_TRY(ws_target_load(target));
    return executor ? ws_target_check_can_run(&trace->run.scenario) : WS_OK;
}

void ws_trace_free(ws_trace *trace) {
    free((void *)trace->target.options.items);
    free((void *)trace->target.arguments.items);
    ws_name_list_free(&trace->texts);
    ws_case_free(&trace->run);
    *trace = (ws_trace){0};
}

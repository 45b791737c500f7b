#include "report/summary.h"

#include "campaign/target.h"
#include "core/words.h"
#include "report/finding.h"
#include "world/image.h"

#include <string.h>

static const char *thread_control(const ws_image_facts *image) {
    if (!ws_target_has_threads()) return "one thread";
    if (image->instrumented_accesses)
        return "switched at memory accesses, atomics and library calls";
    return image->instrumented_atomics ? "switched at atomics and library calls"
                                       : "switched at library calls only";
}

static json_t *texts_json(const ws_texts *texts) {
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, ws_json_text(texts->items[i]));
    return array;
}

json_t *ws_target_json(void) {
    const ws_target *target = ws_loaded_target();
    return json_pack("{so so so* ss ss ss}", target->is_program ? "program" : "executor",
                     ws_json_text(target->name), "options", texts_json(&target->options),
                     "arguments", target->is_program ? texts_json(&target->arguments) : NULL,
                     "build", ws_image()->build_id, "threads", thread_control(ws_image()),
                     "memory_model", "sequentially consistent");
}

/* NULL if the runs can be trusted to have been a test. */
static json_t *doubt_about(const ws_totals *totals, uint32_t kinds) {
    if (totals->cut_short) return ws_json_text(totals->reason);
    if (!totals->runs) return json_string("nothing was run");
    if (!totals->polls && !ws_loaded_target()->is_program)
        return json_string("no task was ever polled");
    for (size_t kind = 0; kind < WS_KINDS; kind++)
        if ((kinds & WS_KIND_BIT(kind)) && totals->chances[kind]) return NULL;
    return json_string("none of the kinds of finding that were asked for had a chance to occur");
}

json_t *ws_summary_json(const ws_totals *totals, json_t *findings, uint32_t kinds) {
    json_t *chances = json_object();
    json_t *untested = json_array();
    for (size_t kind = 0; kind < WS_KINDS; kind++) {
        if (!(kinds & WS_KIND_BIT(kind))) continue;
        json_object_set_new(chances, ws_kind_names[kind],
                            json_integer((json_int_t)totals->chances[kind]));
        if (!totals->chances[kind])
            json_array_append_new(untested, json_string(ws_kind_names[kind]));
    }
    json_t *doubt = doubt_about(totals, kinds);
    const char *status = doubt ? "inconclusive" : "clean";
    json_t *summary = ws_target_json();
    json_object_update_new(
        summary,
        json_pack("{ss so* sI sI sI sI sI ss so so so}", "status",
                  json_array_size(findings) ? "findings" : status, "doubt", doubt, "runs",
                  (json_int_t)totals->runs, "polls", (json_int_t)totals->polls, "cut_short",
                  (json_int_t)totals->cut_short, "uncontrolled", (json_int_t)totals->uncontrolled,
                  "ignored", (json_int_t)totals->ignored, "hash", ws_hex_word(totals->hash).text,
                  "chances", chances, "untested", untested, "findings", findings));
    return summary;
}

json_t *ws_run_json(const ws_story *story) {
    json_t *findings = json_array();
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        if (ws_recorded_outcome(story->recording)->kinds & WS_KIND_BIT(kind))
            json_array_append_new(findings, ws_finding_json(story, kind));
    ws_totals totals = ws_totals_of(story->recording);
    return ws_summary_json(&totals, findings, WS_KINDS_ALL);
}

static json_t *coverage_json(ws_coverage coverage) {
    json_t *covered = coverage.bounds_covered
                          ? json_integer((json_int_t)coverage.bounds_covered - 1)
                          : json_null();
    return json_pack("{sI sb so sI sb}", "bound", (json_int_t)coverage.bound, "complete",
                     coverage.bounds_covered > coverage.bound, "covered", covered, "schedules",
                     (json_int_t)coverage.schedules, "whole", coverage.whole);
}

json_t *ws_campaign_json(const ws_campaign *campaign, const ws_campaign_result *result) {
    json_t *findings = json_array();
    for (size_t i = 0; i < result->bugs.bugs.count; i++)
        json_array_append_new(findings, ws_bug_json(&result->bugs.bugs.items[i]));
    /* Generated tasks keep the contract, and a program has no tasks. */
    uint32_t kinds = campaign->kinds;
    if (!campaign->workload.given.count) kinds &= ~(uint32_t)WS_KINDS_BLAMING_TASKS;
    if (ws_loaded_target()->is_program) kinds &= WS_KINDS_OF_FAULT | WS_KIND_BIT(WS_NONDETERMINISM);
    json_t *summary = ws_summary_json(&result->totals, findings, kinds);
    json_object_update_new(summary, json_pack("{so si sI sf sb}", "seed",
                                              ws_json_seed(campaign->workload.first_seed),
                                              "generator", WS_GENERATOR_VERSION, "jobs",
                                              (json_int_t)ws_campaign_jobs(campaign), "seconds",
                                              (double)result->elapsed_ns / (double)WS_SECOND,
                                              "interrupted", result->interrupted));
    if (result->bugs.lost_a_worker)
        ws_summary_doubt(summary, "a worker was killed, perhaps for want of memory");
    if (campaign->exhaustive) {
        json_object_del(summary, "seed");
        json_object_set_new(summary, "exhaustive", coverage_json(result->coverage));
    }
    return summary;
}

void ws_summary_doubt(json_t *summary, const char *reason) {
    json_object_set_new(summary, "doubt", ws_json_text(reason));
    if (!strcmp(ws_text_field(summary, "status"), "clean"))
        json_object_set_new(summary, "status", json_string("inconclusive"));
}

char *ws_summary_title(const json_t *summary) {
    const json_t *options = json_object_get(summary, "options");
    ws_buffer title;
    fputs(ws_text_field(summary, json_object_get(summary, "program") ? "program" : "executor"),
          ws_buffer_open(&title));
    for (size_t i = 0; i < json_array_size(options); i++)
        fprintf(title.stream, " -o %s", json_string_value(json_array_get(options, i)));
    return ws_buffer_close(&title);
}

ws_exit ws_summary_exit(const json_t *summary) {
    const char *status = ws_text_field(summary, "status");
    if (strcmp(status, "findings") == 0) return WS_EXIT_FINDINGS;
    return strcmp(status, "inconclusive") == 0 ? WS_EXIT_INCONCLUSIVE : WS_EXIT_CLEAN;
}

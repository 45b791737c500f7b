/* Long lists are flat arrays of numbers, and each text is stored once, so that pages open fast. */
#include "report/timeline_forms.h"

#include "report/finding.h"
#include "report/summary.h"
#include "scenario/print.h"

#include <stdlib.h>

typedef struct {
    json_t *list, *numbers;
} text_table;

static int64_t text_number(text_table *texts, const char *text) {
    if (!text) return -1;
    json_t *number = json_object_get(texts->numbers, text);
    if (number) return json_integer_value(number);
    json_int_t next = (json_int_t)json_array_size(texts->list);
    json_object_set_new_nocheck(texts->numbers, text, json_integer(next));
    json_array_append_new(texts->list, ws_json_text(text));
    return next;
}

static void append_numbers(json_t *array, const int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) json_array_append_new(array, json_integer(numbers[i]));
}

#define APPEND(array, ...)                                                                         \
    append_numbers(array, (const int64_t[]){__VA_ARGS__},                                          \
                   WS_COUNT(((const int64_t[]){__VA_ARGS__})))

static json_t *steps_json(const ws_timeline *timeline, text_table *texts) {
    json_t *steps = json_array();
    ws_buffer words;
    ws_buffer_open(&words);
    for (size_t i = 0; i < timeline->steps.count; i++) {
        const ws_step *step = &timeline->steps.items[i];
        rewind(words.stream);
        ws_story_tell(words.stream, timeline->story, step->entry);
        fputc('\0', words.stream);
        fflush(words.stream);
        int64_t text = text_number(texts, words.bytes);
        int64_t line = ws_story_line(timeline->story, step->entry);
        APPEND(steps, (int64_t)step->entry->time_ns, step->lane, step->entry->thread, line, text);
    }
    free(ws_buffer_close(&words));
    return steps;
}

static json_t *findings_json(const ws_timeline *timeline) {
    json_t *findings = json_array();
    for (ws_kind kind = 0; kind < WS_KINDS; kind++) {
        if (!(ws_recorded_outcome(timeline->story->recording)->kinds & WS_KIND_BIT(kind))) continue;
        json_t *finding = ws_finding_json(timeline->story, kind);
        for (size_t i = 0; i < timeline->marks.count; i++) {
            const ws_mark *mark = &timeline->marks.items[i];
            if (mark->kind != kind) continue;
            json_object_update_new(finding, json_pack("{si si si}", "step", (int)mark->step, "lane",
                                                      (int)mark->lane, "debt", (int)mark->debt));
        }
        json_array_append_new(findings, finding);
    }
    return findings;
}

json_t *ws_timeline_json(const ws_story *story, const char *trace) {
    static const char *const lane_kinds[] = {"host", "task", "outside", "clock", "thread"};
    ws_timeline timeline;
    ws_timeline_open(&timeline, story);
    text_table texts = {json_array(), json_object()};
    json_t *lanes = json_array();
    json_t *spans = json_array();
    json_t *arrows = json_array();
    for (size_t i = 0; i < timeline.lanes.count; i++) {
        const ws_lane *lane = &timeline.lanes.items[i];
        json_array_append_new(lanes, json_pack("{ss so}", "kind", lane_kinds[lane->kind], "name",
                                               ws_json_text(lane->name)));
    }
    for (size_t i = 0; i < timeline.spans.count; i++) {
        const ws_span *span = &timeline.spans.items[i];
        int64_t label = text_number(&texts, span->label);
        APPEND(spans, span->lane, span->from, span->to, span->kind, label);
    }
    for (size_t i = 0; i < timeline.arrows.count; i++) {
        const ws_arrow *arrow = &timeline.arrows.items[i];
        APPEND(arrows, arrow->from, arrow->lane, arrow->to, arrow->paid);
    }
    ws_buffer scenario;
    ws_scenario_print(ws_buffer_open(&scenario), story->scenario, "", NULL);
    json_t *json = ws_target_json();
    json_object_update_new(
        json, json_pack("{so so so so sI sI sb so so so so so}", "trace", ws_json_text(trace),
                        "scenario", ws_json_from_buffer(&scenario), "output",
                        ws_json_text(story->recording->output), "findings",
                        findings_json(&timeline), "steps_before", (json_int_t)timeline.steps_before,
                        "steps_after", (json_int_t)timeline.steps_after, "truncated",
                        story->recording->truncated, "lanes", lanes, "spans", spans, "arrows",
                        arrows, "steps", steps_json(&timeline, &texts), "texts", texts.list));
    json_decref(texts.numbers);
    ws_timeline_close(&timeline);
    return json;
}

#include "report/timeline_forms.h"

#include "report/explain.h"
#include "report/finding.h"

#include <stdlib.h>

/* Steps of one moment are set this far apart, or viewers could not show their order. */
enum { STEP_NS = 100 };

typedef struct {
    FILE *out;
    const ws_timeline *timeline;
    uint64_t *times_ns; /* Of each step, and of the end. */
    const char *separator;
} exporter;

/* Takes over `more`, which has the event's other fields. */
static void write_event(exporter *e, const char *phase, uint32_t lane, uint64_t time_ns,
                        json_t *more) {
    json_t *event = json_pack("{ss si si sf}", "ph", phase, "pid", 1, "tid", (int)lane + 1, "ts",
                              (double)time_ns / 1000);
    json_object_update_new(event, more);
    fputs(e->separator, e->out);
    json_dumpf(event, e->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
    e->separator = ",\n";
}

static void write_slice(exporter *e, uint32_t lane, uint64_t from_ns, uint64_t to_ns,
                        json_t *more) {
    json_object_set_new(more, "dur", json_real((double)(to_ns - from_ns) / 1000));
    write_event(e, "X", lane, from_ns, more);
}

static void write_lanes(exporter *e) {
    const ws_timeline *timeline = e->timeline;
    write_event(e, "M", 0, 0,
                json_pack("{ss s{ss}}", "name", "process_name", "args", "name", "wakesim"));
    for (uint32_t lane = 0; lane < timeline->lanes.count; lane++) {
        write_event(e, "M", lane, 0,
                    json_pack("{ss s{so}}", "name", "thread_name", "args", "name",
                              ws_json_text(timeline->lanes.items[lane].name)));
        write_event(
            e, "M", lane, 0,
            json_pack("{ss s{si}}", "name", "thread_sort_index", "args", "sort_index", (int)lane));
    }
    for (size_t i = 0; i < timeline->spans.count; i++) {
        const ws_span *span = &timeline->spans.items[i];
        const char *kind = ws_span_names[span->kind];
        write_slice(e, span->lane, e->times_ns[span->from], e->times_ns[span->to],
                    json_pack("{ss so}", "cat", kind, "name",
                              ws_json_text(span->label ? span->label : kind)));
    }
}

/* Each is a short slice, since a flow can only begin in one. */
static void write_steps(exporter *e) {
    const ws_timeline *timeline = e->timeline;
    for (size_t i = 0; i < timeline->steps.count; i++) {
        const ws_step *step = &timeline->steps.items[i];
        ws_buffer words;
        ws_story_tell(ws_buffer_open(&words), timeline->story, step->entry);
        write_slice(e, step->lane, e->times_ns[i], e->times_ns[i] + STEP_NS / 2,
                    json_pack("{ss so s{si sI}}", "cat", "step", "name",
                              ws_json_from_buffer(&words), "args", "line",
                              (int)ws_story_line(timeline->story, step->entry), "time_ns",
                              (json_int_t)step->entry->time_ns));
    }
}

static void write_flows_and_findings(exporter *e) {
    const ws_timeline *timeline = e->timeline;
    for (size_t i = 0; i < timeline->arrows.count; i++) {
        const ws_arrow *arrow = &timeline->arrows.items[i];
        for (int end = 0; end < 2 && arrow->paid; end++) {
            uint32_t step = end ? arrow->to : arrow->from;
            write_event(e, end ? "f" : "s", timeline->steps.items[step].lane, e->times_ns[step],
                        json_pack("{ss ss sI ss}", "cat", "wake", "name", "wake", "id",
                                  (json_int_t)i + 1, "bp", "e"));
        }
    }
    for (size_t i = 0; i < timeline->marks.count; i++) {
        const ws_mark *mark = &timeline->marks.items[i];
        ws_buffer message;
        ws_explain(ws_buffer_open(&message), timeline->story, mark->kind);
        write_event(e, "i", mark->lane, e->times_ns[mark->step],
                    json_pack("{ss ss ss s{so}}", "cat", "finding", "name",
                              ws_kind_names[mark->kind], "s", "t", "args", "message",
                              ws_json_from_buffer(&message)));
    }
}

void ws_timeline_chrome(FILE *out, const ws_story *story) {
    ws_timeline timeline;
    ws_timeline_open(&timeline, story);
    size_t steps = timeline.steps.count;
    exporter e = {out, &timeline, ws_alloc(steps + 1, sizeof(uint64_t)), ""};
    for (size_t i = 0; i <= steps; i++)
        e.times_ns[i] = WS_MAX(i < steps ? timeline.steps.items[i].entry->time_ns : 0,
                               i ? e.times_ns[i - 1] + STEP_NS : 0);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
    write_lanes(&e);
    write_steps(&e);
    write_flows_and_findings(&e);
    fputs("\n]}\n", out);
    free(e.times_ns);
    ws_timeline_close(&timeline);
}

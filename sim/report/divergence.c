#include "report/divergence.h"

#include "campaign/metrics.h"
#include "report/finding.h"
#include "report/summary.h"
#include "report/timeline_forms.h"

enum { STEPS_BEFORE = 12, STEPS_AFTER = 8 };

json_t *ws_divergence_side_json(const ws_story *story) {
    ws_timeline timeline;
    ws_timeline_open(&timeline, story);
    json_t *steps = json_array();
    json_t *turns = json_array();
    uint32_t host_root = WS_NONE;
    for (size_t i = 0; i < timeline.steps.count; i++) {
        const ws_entry *entry = timeline.steps.items[i].entry;
        const ws_event *event = &entry->event;
        ws_buffer words;
        ws_story_tell(ws_buffer_open(&words), story, entry);
        json_array_append_new(steps, ws_json_from_buffer(&words));
        if (event->kind == WS_EVENT_SPAWN && event->value == WS_NONE) host_root = event->task;
        if (event->kind != WS_EVENT_POLL || !ws_poll_is_a_turn(event->detail) ||
            event->task == host_root)
            continue;
        json_array_append_new(turns, json_pack("{so sI}", "task",
                                               ws_json_text(ws_story_task(story, event->task)),
                                               "step", (json_int_t)i));
    }
    ws_timeline_close(&timeline);
    return json_pack("{so so so}", "steps", steps, "turns", turns, "timeline",
                     ws_timeline_json(story, NULL));
}

static const json_t *turn_at(const json_t *side, size_t turn) {
    return json_array_get(json_object_get(side, "turns"), turn);
}

static json_t *steps_around(const json_t *side, size_t turn) {
    const json_t *all = json_object_get(side, "steps");
    size_t parting =
        turn_at(side, turn) ? ws_number_field(turn_at(side, turn), "step") : json_array_size(all);
    size_t first = parting - WS_MIN(parting, STEPS_BEFORE);
    json_t *steps = json_array();
    for (size_t step = first; step < parting + STEPS_AFTER; step++)
        json_array_append(steps, json_array_get(all, step));
    return json_pack("{sI sI so}", "parts_at", (json_int_t)parting, "first_step", (json_int_t)first,
                     "steps", steps);
}

json_t *ws_divergence_json(const json_t *first_side, const json_t *second_side) {
    size_t turn = 0;
    while (json_equal(json_object_get(turn_at(first_side, turn), "task"),
                      json_object_get(turn_at(second_side, turn), "task")))
        turn++;
    return json_pack("{ss s[oo]}", "scenario",
                     ws_text_field(json_object_get(first_side, "timeline"), "scenario"), "runs",
                     steps_around(first_side, turn), steps_around(second_side, turn));
}

#include "report/finding.h"

#include "core/file.h"
#include "core/words.h"
#include "report/baseline.h"
#include "report/explain.h"
#include "scenario/print.h"

#include <stdlib.h>

enum { ALL_EVENTS_UP_TO = 16, LAST_EVENTS = 6, EVENTS_AFTER_DEBT = 4, EVENTS_OF_TASK = 6 };

/* Of a long run: the end, what followed the debt, and the latest that befell the task. */
static void choose_events(const ws_story *story, ws_kind kind, size_t end, bool *chosen) {
    const ws_entry *entries = story->recording->entries.items;
    const ws_entry *debt = ws_find_debt(story, kind);
    uint32_t task = story->recording->ending.verdict.findings[kind].task;
    size_t worth_telling = 0;
    for (size_t i = 0; i < end; i++) worth_telling += ws_story_is_worth_telling(story, &entries[i]);
    size_t last =
        worth_telling <= ALL_EVENTS_UP_TO || task == WS_NONE ? ALL_EVENTS_UP_TO : LAST_EVENTS;
    size_t of_task = task == WS_NONE ? 0 : EVENTS_OF_TASK;
    for (size_t i = end; i-- > 0;) {
        if (!ws_story_is_worth_telling(story, &entries[i])) continue;
        bool concerns_task = of_task && entries[i].event.task == task;
        chosen[i] = last || concerns_task;
        of_task -= concerns_task && !last;
        last -= last > 0;
    }
    for (size_t i = debt ? (size_t)(debt - entries) : end, more = EVENTS_AFTER_DEBT;
         i < end && more; i++) {
        chosen[i] = ws_story_is_worth_telling(story, &entries[i]);
        more -= chosen[i];
    }
}

static json_t *key_events(const ws_story *story, ws_kind kind) {
    const ws_recording *recording = story->recording;
    json_t *rows = json_array();
    bool shown = (recording->ending.verdict.kinds & WS_KIND_BIT(kind)) && !recording->truncated;
    size_t end = shown ? recording->ending.verdict.findings[kind].events : 0;
    bool *chosen = ws_alloc(end, sizeof *chosen);
    choose_events(story, kind, end, chosen);
    for (size_t i = 0, skipped = 0; i < end; i++) {
        const ws_entry *entry = &recording->entries.items[i];
        if (!chosen[i]) {
            skipped += ws_story_is_worth_telling(story, entry);
            continue;
        }
        if (skipped)
            json_array_append_new(rows,
                                  json_sprintf("%9s  (%s more event%s)", "...",
                                               ws_count_word(skipped).text, ws_plural(skipped)));
        skipped = 0;
        ws_buffer row;
        ws_story_tell_row(ws_buffer_open(&row), story, entry);
        json_array_append_new(rows, ws_json_from_buffer(&row));
    }
    free(chosen);
    return rows;
}

json_t *ws_finding_json(const ws_story *story, ws_kind kind) {
    const ws_recording *recording = story->recording;
    const ws_finding *finding = &recording->ending.verdict.findings[kind];
    const char *culprit = story->scenario->actors.count ? "executor" : "program";
    ws_buffer message;
    ws_buffer scenario;
    ws_explain(ws_buffer_open(&message), story, kind);
    ws_scenario_print(ws_buffer_open(&scenario), story->scenario, "", NULL);
    json_t *json =
        json_pack("{ss ss si si sI so so so}", "kind", ws_kind_names[kind], "blame",
                  ws_finding_blames_task(kind, finding) ? "task" : culprit, "tasks",
                  (int)ws_scenario_task_count(story->scenario), "statements",
                  (int)ws_scenario_statement_count(story->scenario), "preemptions",
                  (json_int_t)recording->preemptions, "message", ws_json_from_buffer(&message),
                  "scenario", ws_json_from_buffer(&scenario), "events", key_events(story, kind));
    if (recording->output && *recording->output)
        json_object_set_new(json, "output", ws_json_text(recording->output));
    return json;
}

json_t *ws_bug_json(const ws_bug *bug) {
    ws_story story;
    ws_story_open(&story, &bug->example.scenario, &bug->recording, false);
    json_t *details = ws_finding_json(&story, bug->cause.kind);
    ws_story_close(&story);
    json_t *json = json_pack("{sO sO ss sI so so}", "kind", json_object_get(details, "kind"),
                             "blame", json_object_get(details, "blame"), "fingerprint",
                             ws_hex_word(bug->fingerprint).text, "count", (json_int_t)bug->count,
                             "seed", bug->has_seed ? ws_json_seed(bug->seed) : json_null(), "trace",
                             ws_json_text(bug->trace));
    json_object_update_new(json, ws_cause_json(&bug->cause));
    for (size_t i = 0; i < bug->other_forms.count; i++) {
        json_t *form = ws_cause_json(&bug->other_forms.items[i]);
        ws_finding_adopt_forms(json, form);
        json_decref(form);
    }
    if (bug->origin) json_object_set_new(json, "origin", ws_json_text(bug->origin));
    if (bug->trace) json_object_set_new(json, "replays", json_boolean(!bug->replay_failed));
    json_object_update_missing(json, details);
    json_decref(details);
    return json;
}

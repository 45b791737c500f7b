#include "report/timeline.h"

#include "report/explain.h"

#include <stdlib.h>

enum { STEPS_MAX = 500000, HOST_LANE = 0, FIRST_TASK_LANE = 1 };
#define NO_SPAN WS_SPAN_KINDS

const char *const ws_span_names[WS_SPAN_KINDS] = {"parked", "ended",  "owed",
                                                  "active", "wasted", "running"};

typedef struct {
    ws_span open;
    uint32_t owed_since; /* A step, or WS_NONE. */
    bool ended;
    ws_span_kind work; /* What a thread shows while it runs. */
    const char *task;
} lane_state;

typedef struct {
    ws_timeline *timeline;
    WS_LIST(lane_state) lanes;
    uint32_t *actor_lanes;
    uint32_t clock_lane, first_thread_lane;
    uint32_t step;
} builder;

static uint32_t add_lane(builder *b, ws_lane_kind kind, char *name) {
    uint32_t lane = (uint32_t)b->lanes.count;
    WS_PUSH(&b->timeline->lanes, (ws_lane){kind, name});
    WS_PUSH(&b->lanes, (lane_state){.open = {.lane = lane, .kind = NO_SPAN},
                                    .owed_since = WS_NONE,
                                    .work = WS_SPAN_ACTIVE});
    return lane;
}

static void add_lanes(builder *b) {
    const ws_story *story = b->timeline->story;
    const ws_scenario *scenario = story->scenario;
    if (scenario->actors.count) add_lane(b, WS_LANE_HOST, ws_copy_text("executor"));
    for (size_t task = 0; task < story->task_names.count; task++)
        add_lane(b, WS_LANE_TASK, ws_copy_text(story->task_names.items[task]));
    for (uint32_t actor = 0; actor < scenario->actors.count; actor++) {
        if (scenario->actors.items[actor].op != WS_OP_OUTSIDE) continue;
        ws_name_scratch scratch;
        const char *name = ws_scenario_name(scenario, WS_NAME_ACTOR, actor, &scratch);
        b->actor_lanes[actor] = add_lane(b, WS_LANE_OUTSIDE, ws_copy_text(name));
    }
    uint64_t threads = story->recording->has_threads || !scenario->actors.count;
    bool has_timers = false;
    for (size_t i = 0; i < story->recording->entries.count; i++) {
        const ws_event *event = &story->recording->entries.items[i].event;
        has_timers |= event->by == WS_BY_CLOCK;
        if (event->kind == WS_EVENT_THREAD_START) threads = WS_MAX(threads, event->value + 1);
    }
    if (has_timers) b->clock_lane = add_lane(b, WS_LANE_CLOCK, ws_copy_text("timers"));
    b->first_thread_lane = threads ? (uint32_t)b->lanes.count : WS_NONE;
    for (unsigned thread = 0; thread < threads; thread++)
        add_lane(b, WS_LANE_THREAD, ws_format("thread %u", thread));
}

static uint32_t task_lane(const builder *b, uint32_t task) {
    return task < b->timeline->story->task_names.count ? FIRST_TASK_LANE + task : WS_NONE;
}

static uint32_t thread_lane(const builder *b, uint64_t thread) {
    uint64_t lane = b->first_thread_lane + thread;
    return lane < b->lanes.count ? (uint32_t)lane : WS_NONE;
}

static uint32_t lane_of_actor(const builder *b, const ws_entry *entry) {
    uint32_t by = entry->event.by;
    uint32_t lane = thread_lane(b, entry->thread);
    if (by == WS_BY_CLOCK) return b->clock_lane;
    if (ws_by_task(by))
        lane = task_lane(b, by);
    else if (by != WS_BY_HOST)
        lane = b->actor_lanes[by - WS_BY_OUTSIDE(0)];
    else if (entry->event.kind < WS_EVENT_THREAD_START && b->timeline->story->task_names.count)
        lane = HOST_LANE;
    return lane == WS_NONE ? HOST_LANE : lane;
}

/* Ends the lane's span, and begins another. */
static void show(builder *b, uint32_t lane, ws_span_kind kind, const char *label) {
    if (lane == WS_NONE) return;
    ws_span *open = &b->lanes.items[lane].open;
    if (open->kind == kind && open->label == label) return;
    open->to = b->step;
    if (open->kind != NO_SPAN && open->from < open->to) WS_PUSH(&b->timeline->spans, *open);
    *open = (ws_span){lane, b->step, 0, kind, label};
}

static bool is_polling(const lane_state *task) {
    return task->open.kind == WS_SPAN_RUNNING || task->open.kind == WS_SPAN_WASTED;
}

static void show_waiting(builder *b, uint32_t lane) {
    const lane_state *task = &b->lanes.items[lane];
    ws_span_kind live = task->owed_since == WS_NONE ? WS_SPAN_PARKED : WS_SPAN_OWED;
    show(b, lane, task->ended ? WS_SPAN_ENDED : live, NULL);
}

static void show_work(builder *b, const ws_entry *entry, ws_span_kind work, const char *task) {
    uint32_t lane = thread_lane(b, entry->thread);
    if (lane == WS_NONE) return;
    b->lanes.items[lane].work = work;
    b->lanes.items[lane].task = task;
    show(b, lane, work, task);
}

static void end_debt(builder *b, uint32_t lane, bool paid) {
    uint32_t *since = &b->lanes.items[lane].owed_since;
    if (*since < b->step) WS_PUSH(&b->timeline->arrows, (ws_arrow){*since, lane, b->step, paid});
    *since = WS_NONE;
}

static void void_debt(builder *b, uint32_t lane) {
    lane_state *task = &b->lanes.items[lane];
    task->owed_since = WS_NONE;
    if (task->open.kind != NO_SPAN && !is_polling(task)) show_waiting(b, lane);
}

static void follow_task(builder *b, const ws_entry *entry, uint32_t lane) {
    const ws_event *event = &entry->event;
    lane_state *task = &b->lanes.items[lane];
    switch (event->kind) {
    case WS_EVENT_SPAWN:
    case WS_EVENT_WAKE:
        if (event->kind == WS_EVENT_WAKE && !(event->detail & WS_WAKE_OWES)) break;
        if (event->kind == WS_EVENT_WAKE || !(event->detail & WS_SPAWN_LATE))
            task->owed_since = b->step;
        if (!is_polling(task)) show_waiting(b, lane);
        break;
    case WS_EVENT_POLL:
        end_debt(b, lane, true);
        show(b, lane, event->detail & WS_TASK_OWED ? WS_SPAN_RUNNING : WS_SPAN_WASTED, NULL);
        show_work(b, entry, task->open.kind, b->timeline->lanes.items[lane].name);
        break;
    case WS_EVENT_READY:
    case WS_EVENT_PENDING:
        task->ended |= event->kind == WS_EVENT_READY;
        if (task->ended) task->owed_since = WS_NONE;
        show_waiting(b, lane);
        show_work(b, entry, WS_SPAN_ACTIVE, NULL);
        break;
    case WS_EVENT_CANCEL:
        if (event->detail & WS_TASK_STOPPING) break; /* It is woken to end itself. */
        task->ended = true;
        void_debt(b, lane);
        break;
    case WS_EVENT_DROP:
        task->owed_since = WS_NONE;
        show(b, lane, NO_SPAN, NULL);
        break;
    default: break;
    }
}

static void follow(builder *b, const ws_entry *entry) {
    const ws_event *event = &entry->event;
    bool calls = event->kind == WS_EVENT_CALL;
    if (event->kind == WS_EVENT_TEARDOWN || (calls && event->detail == WS_HOOK_SHUTDOWN))
        for (uint32_t task = 0; task_lane(b, task) != WS_NONE; task++)
            void_debt(b, task_lane(b, task));
    if (calls && event->detail != WS_HOOK_CREATE) {
        show(b, HOST_LANE, WS_SPAN_ACTIVE, ws_hook_names[event->detail]);
    } else if (event->kind == WS_EVENT_RETURN) {
        show(b, HOST_LANE, NO_SPAN, NULL);
    } else if (event->kind == WS_EVENT_THREAD_EXIT) {
        show(b, thread_lane(b, entry->thread), NO_SPAN, NULL);
    } else if (task_lane(b, event->task) != WS_NONE) {
        follow_task(b, entry, task_lane(b, event->task));
    }
}

static void switch_threads(builder *b, uint64_t from, uint64_t to) {
    uint32_t lane = thread_lane(b, to);
    show(b, thread_lane(b, from), NO_SPAN, NULL);
    if (lane != WS_NONE) show(b, lane, b->lanes.items[lane].work, b->lanes.items[lane].task);
}

/* The latest step that is not past the entry, or WS_NONE. */
static uint32_t step_at(const ws_timeline *timeline, const ws_entry *entry) {
    size_t low = 0;
    for (size_t high = timeline->steps.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (timeline->steps.items[middle].entry <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (uint32_t)low - 1 : WS_NONE;
}

static void add_marks(const builder *b) {
    ws_timeline *timeline = b->timeline;
    const ws_recording *recording = timeline->story->recording;
    for (ws_kind kind = 0; kind < WS_KINDS && timeline->steps.count; kind++) {
        if (!(ws_recorded_outcome(recording)->kinds & WS_KIND_BIT(kind))) continue;
        const ws_finding *finding = &recording->ending.verdict.findings[kind];
        const ws_entry *debt = ws_find_debt(timeline->story, kind);
        uint32_t step =
            step_at(timeline, recording->entries.items + WS_MAX(finding->events, 1) - 1);
        ws_mark mark = {kind, step == WS_NONE ? 0 : step, task_lane(b, finding->task),
                        debt ? step_at(timeline, debt) : WS_NONE};
        if (mark.lane == WS_NONE) mark.lane = timeline->steps.items[mark.step].lane;
        WS_PUSH(&timeline->marks, mark);
    }
}

/* A very long run is shown up to its last finding. */
static size_t steps_to_leave_out(const ws_story *story) {
    const ws_run_verdict *verdict = &story->recording->ending.verdict;
    size_t end = 0;
    size_t steps = 0;
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        if (verdict->kinds & WS_KIND_BIT(kind)) end = WS_MAX(end, verdict->findings[kind].events);
    for (size_t i = 0; i < end; i++)
        steps += ws_story_is_worth_telling(story, &story->recording->entries.items[i]);
    return steps - WS_MIN(steps, STEPS_MAX);
}

static void follow_all(builder *b) {
    ws_timeline *timeline = b->timeline;
    const ws_story *story = timeline->story;
    size_t to_leave_out = timeline->steps_before = steps_to_leave_out(story);
    uint64_t thread = 0;
    switch_threads(b, 0, 0);
    for (size_t i = 0; i < story->recording->entries.count; i++) {
        const ws_entry *entry = &story->recording->entries.items[i];
        bool is_step = ws_story_is_worth_telling(story, entry);
        if (timeline->steps.count == STEPS_MAX) {
            timeline->steps_after += is_step;
            continue;
        }
        if (is_step && to_leave_out) {
            to_leave_out--;
        } else if (is_step) {
            b->step = (uint32_t)timeline->steps.count;
            WS_PUSH(&timeline->steps, (ws_step){entry, lane_of_actor(b, entry)});
        }
        follow(b, entry);
        if (entry->event.kind != WS_EVENT_THREAD_SWITCH) continue;
        switch_threads(b, thread, entry->event.value);
        thread = entry->event.value;
    }
}

void ws_timeline_open(ws_timeline *timeline, const ws_story *story) {
    *timeline = (ws_timeline){.story = story};
    builder b = {.timeline = timeline,
                 .actor_lanes = ws_alloc(story->scenario->actors.count, sizeof(uint32_t))};
    add_lanes(&b);
    follow_all(&b);
    b.step = (uint32_t)timeline->steps.count;
    bool is_whole = !timeline->steps_after && !story->recording->truncated;
    for (uint32_t lane = 0; lane < b.lanes.count; lane++) {
        if (is_whole) end_debt(&b, lane, false);
        show(&b, lane, NO_SPAN, NULL);
    }
    add_marks(&b);
    free(b.lanes.items);
    free(b.actor_lanes);
}

void ws_timeline_close(ws_timeline *timeline) {
    for (size_t lane = 0; lane < timeline->lanes.count; lane++)
        free(timeline->lanes.items[lane].name);
    free(timeline->lanes.items);
    free(timeline->steps.items);
    free(timeline->spans.items);
    free(timeline->arrows.items);
    free(timeline->marks.items);
}

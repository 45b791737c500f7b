/* A run as lanes, spans and arrows. Its axis is the run's steps, since many share one moment. */
#pragma once

#include "report/story.h"

typedef enum {
    WS_LANE_HOST,
    WS_LANE_TASK,
    WS_LANE_OUTSIDE,
    WS_LANE_CLOCK,
    WS_LANE_THREAD
} ws_lane_kind;

typedef struct {
    ws_lane_kind kind;
    char *name;
} ws_lane;

/* Where several have to share a place, the later kind matters more. */
typedef enum {
    WS_SPAN_PARKED,
    WS_SPAN_ENDED, /* Ready or cancelled, and not yet dropped. */
    WS_SPAN_OWED,
    WS_SPAN_ACTIVE, /* A call into the executor, or a thread outside any poll. */
    WS_SPAN_WASTED, /* A poll that was not owed. */
    WS_SPAN_RUNNING,
    WS_SPAN_KINDS
} ws_span_kind;

extern const char *const ws_span_names[WS_SPAN_KINDS];

/* The spans of a lane are in order, and never overlap. */
typedef struct {
    uint32_t lane, from, to;
    ws_span_kind kind;
    const char *label; /* The hook, or the task on a thread. Otherwise NULL. */
} ws_span;

/* From a wake or spawn to the poll that paid it, or to the end. */
typedef struct {
    uint32_t from, lane, to; /* It leaves from the lane of its first step. */
    bool paid;
} ws_arrow;

typedef struct {
    const ws_entry *entry;
    uint32_t lane; /* Of whoever acts. */
} ws_step;

typedef struct {
    ws_kind kind;
    uint32_t step, lane;
    uint32_t debt; /* The step that the executor failed to honour, or WS_NONE. */
} ws_mark;

typedef struct {
    const ws_story *story;
    WS_LIST(ws_step) steps;
    size_t steps_before, steps_after; /* Left out of a very long run. */
    WS_LIST(ws_lane) lanes;
    WS_LIST(ws_span) spans;
    WS_LIST(ws_arrow) arrows; /* In order of `to`. */
    WS_LIST(ws_mark) marks;   /* One for each finding. */
} ws_timeline;

void ws_timeline_open(ws_timeline *timeline, const ws_story *story);
void ws_timeline_close(ws_timeline *timeline);

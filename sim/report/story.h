/* A recording in words. */
#pragma once

#include "campaign/recording.h"

#include <stdio.h>

typedef struct {
    const ws_scenario *scenario;
    const ws_recording *recording;
    ws_name_list task_names; /* Such as `a`, `a#2` for a later instance, or `a+1` for a helper. */
    uint32_t *lines;         /* Of each statement. */
    bool numbered;           /* Each row begins with the number that --break-at takes. */
} ws_story;

extern const char *const ws_hook_names[]; /* By ws_hook. */

/* Lines are counted as in the scenario's file if `as_written`, and otherwise as it is printed. */
void ws_story_open(ws_story *story, const ws_scenario *scenario, const ws_recording *recording,
                   bool as_written);
void ws_story_close(ws_story *story);

const char *ws_story_task(const ws_story *story, uint32_t task);

/* The line of the entry's statement, or 0. */
uint32_t ws_story_line(const ws_story *story, const ws_entry *entry);

/* Whether the entry adds anything for a reader. */
bool ws_story_is_worth_telling(const ws_story *story, const ws_entry *entry);

/* One clause, without a line end. */
void ws_story_tell(FILE *out, const ws_story *story, const ws_entry *entry);

/* That as a row: the time, the thread if there are several, and the line. */
void ws_story_tell_row(FILE *out, const ws_story *story, const ws_entry *entry);

void ws_story_tell_actor(FILE *out, const ws_story *story, const ws_event *event);
void ws_story_tell_said(FILE *out, const ws_story *story, const ws_event *say);

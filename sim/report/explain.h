/* Why a finding is one: who was owed what, since when, and what the executor did instead. */
#pragma once

#include "report/story.h"

/* The entry that made the finding's task owed a poll, a drop or a timer, or NULL. */
const ws_entry *ws_find_debt(const ws_story *story, ws_kind kind);

/* A paragraph, and for faults in the code some lines after it. It has no last line end. */
void ws_explain(FILE *out, const ws_story *story, ws_kind kind);

/* Pages that work offline. Their sources are in pages/. */
#pragma once

#include "campaign/bugs.h"

#include <jansson.h>

/* `comparison` is NULL for the page of one timeline. */
ws_status ws_page_save(const char *path, json_t *comparison, json_t *timelines);

json_t *ws_bug_timeline_json(const ws_bug *bug);

/* Saves a page for each bug, and gives each of `findings`, which are in the same order, a `page`.
 */
ws_status ws_pages_save_for_bugs(const char *folder, const ws_bug_list *list, json_t *findings);

/* A comparison as JSON, from which its other forms are made. docs/comparing.md has the fields. */
#pragma once

#include "campaign/contrast.h"
#include "core/words.h"

#include <jansson.h>

typedef struct {
    ws_metric metric;
    double percent; /* How much worse than the first executor's it may be. */
} ws_threshold;

typedef WS_LIST(ws_threshold) ws_thresholds;

typedef struct {
    const ws_suite *suite;
    const ws_trial *trials;
    size_t count;
    ws_thresholds thresholds;
} ws_comparison;

/* `executors` has each one's target and findings, and gets the rest. It is taken over. */
json_t *ws_comparison_json(const ws_comparison *comparison, json_t *executors);

/* What is wrong with one executor, as sentences. `standings` are its own. */
json_t *ws_remarks_json(const ws_comparison *comparison, size_t trial,
                        const ws_standing *standings);

/* Each has a `title` and `rows` of cells, the first row its heading. A cell has `text`, and may
 * have a `change` and a `tone`, which is "better" or "worse". */
json_t *ws_comparison_tables(const json_t *comparison);

ws_word ws_metric_word(ws_metric metric, double value); /* To three digits, with its unit. */

char *ws_comparison_footnote(const json_t *comparison); /* The caller frees it. */

void ws_print_comparison(FILE *out, const json_t *comparison);
void ws_print_comparison_markdown(FILE *out, const json_t *comparison);

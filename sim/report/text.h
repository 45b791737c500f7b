/* Reports for a terminal, made from the JSON forms. */
#pragma once

#include "report/story.h"

#include <jansson.h>
#include <stdio.h>

typedef enum { WS_PLAIN, WS_BOLD, WS_DIM, WS_RED, WS_GREEN, WS_YELLOW } ws_style;

/* Colours only a terminal, and honours NO_COLOR. Control characters in the text are made harmless.
 */
void ws_print_styled(FILE *out, ws_style style, const char *format, ...) WS_PRINTF(3, 4);

/* Wraps each line of the text at 100 columns. */
void ws_print_wrapped(FILE *out, int indent, const char *text);

/* A row of a two-column list. The value is a string or an array of them. */
void ws_print_field(FILE *out, const char *label, const json_t *value);

/* The heading and the explanation. */
void ws_print_finding_briefly(FILE *out, const json_t *finding);

/* Also the scenario, the events that matter and the command to replay. */
void ws_print_finding(FILE *out, const json_t *finding);

/* The findings in full, and then the totals. */
void ws_print_summary(FILE *out, const json_t *summary);

/* One run, step by step. */
void ws_print_story(FILE *out, const ws_story *story, bool with_scenario);

/* That, with the summary's findings and totals. */
void ws_print_run(FILE *out, const ws_story *story, const json_t *summary, bool with_scenario);

/* A summary in the forms that CI services read. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* A failed case for each new finding, and one case for each kind that had none. */
void ws_print_junit(FILE *out, const json_t *summary);

/* GitHub's workflow commands: an error for each new finding, and a notice for each known one. */
void ws_print_annotations(FILE *out, const json_t *summary);

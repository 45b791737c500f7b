/* Making, reading and writing the JSON that reports are made from. */
#pragma once

#include "core/file.h"

#include <jansson.h>

/* A JSON string of any bytes: what is not UTF-8 becomes `?`. */
json_t *ws_json_text(const char *text);

json_t *ws_json_from_buffer(ws_buffer *buffer); /* Closes and frees it. */

/* A string, since JSON readers lose 64-bit integers. */
json_t *ws_json_seed(uint64_t seed);

/* A missing field is "" or 0. */
const char *ws_text_field(const json_t *object, const char *key);
uint64_t ws_number_field(const json_t *object, const char *key);

/* Reads one JSON object. Messages name the file and the line. */
ws_status ws_json_load(const char *path, json_t **json);
ws_status ws_json_save(const char *path, const json_t *json);
void ws_print_json(const json_t *json);

#include "report/json.h"

#include <stdlib.h>
#include <string.h>

json_t *ws_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string || !text) return string ? string : json_null();
    char *plain = ws_copy_text(text);
    for (char *letter = plain; *letter; letter++)
        if (*letter & 0x80) *letter = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *ws_json_from_buffer(ws_buffer *buffer) {
    char *text = ws_buffer_close(buffer);
    json_t *string = ws_json_text(text);
    free(text);
    return string;
}

json_t *ws_json_seed(uint64_t seed) {
    return json_sprintf("%llu", (unsigned long long)seed);
}

const char *ws_text_field(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t ws_number_field(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

ws_status ws_json_load(const char *path, json_t **json) {
    char *text = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(path, &text, &size));
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    *json = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (*json) return WS_OK;
    return ws_error(WS_ERR_INPUT, "%s:%d: cut short or damaged: %s", path, WS_MAX(error.line, 1),
                    error.text);
}

static void print(FILE *out, const json_t *json) {
    json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
}

void ws_print_json(const json_t *json) {
    print(stdout, json);
}

ws_status ws_json_save(const char *path, const json_t *json) {
    ws_buffer buffer;
    print(ws_buffer_open(&buffer), json);
    return ws_buffer_save(&buffer, path);
}

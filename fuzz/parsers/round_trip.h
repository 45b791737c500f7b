/* What is asked of each parser: any bytes are refused with a message, or print as a text that
 * parses and prints the same again. */
#pragma once

#include "core/file.h"

#include <stdlib.h>
#include <string.h>

/* Parses the text, and prints it if it can. */
static ws_status reprint(FILE *out, const char *text, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ws_buffer first;
    ws_status status = reprint(ws_buffer_open(&first), (const char *)bytes, size);
    ws_buffer_close(&first);
    if (status == WS_OK) {
        ws_buffer second;
        status = reprint(ws_buffer_open(&second), first.bytes, first.size);
        if (strcmp(ws_buffer_close(&second), first.bytes) != 0 || status != WS_OK)
            ws_die("%s\nprinted as:\n%s\n%s", first.bytes, second.bytes, ws_error_message());
        free(second.bytes);
    } else {
        WS_ASSERT(status == WS_ERR_INPUT && strncmp(ws_error_message(), "fuzzed:", 7) == 0);
    }
    free(first.bytes);
    return 0;
}

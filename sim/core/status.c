#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char message[2048];

ws_status ws_error(ws_status status, const char *format, ...) {
    char next[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, sizeof message);
    return status;
}

const char *ws_error_message(void) {
    return message;
}

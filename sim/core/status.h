/* Failures that are not bugs: bad input, and trouble with the machine. */
#pragma once

#include "core/base.h"

typedef enum { WS_OK, WS_ERR_INPUT, WS_ERR_SYSTEM } ws_status;

/* Sets the message for the user, and returns the status. The arguments may include the previous
 * message, so that a caller can say where it happened. */
ws_status ws_error(ws_status status, const char *format, ...) WS_PRINTF(2, 3);
const char *ws_error_message(void);

#define WS_TRY(call)                                                                               \
    do {                                                                                           \
        ws_status tried = (call);                                                                  \
        if (tried != WS_OK) return tried;                                                          \
    } while (0)

/* Splits a scenario's text into words, strings and punctuation. */
#pragma once

#include "core/status.h"

typedef enum {
    WS_TOKEN_WORD,
    WS_TOKEN_STRING,
    WS_TOKEN_OPEN,
    WS_TOKEN_CLOSE,
    WS_TOKEN_BREAK, /* A line end or `;`. */
    WS_TOKEN_END
} ws_token_kind;

typedef struct {
    const char *next, *end;
    uint32_t next_line;

    /* The current token. */
    ws_token_kind kind;
    uint32_t line;
    WS_LIST(char) text; /* Ends with a NUL. The owner frees its items. */
} ws_tokens;

ws_status ws_tokens_advance(ws_tokens *tokens);

/* Skips the byte-order mark that some editors write, and refuses what is not text. */
ws_status ws_text_begin(const char **text, size_t *size);

#include "scenario/token.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

ws_status ws_text_begin(const char **text, size_t *size) {
    if (memchr(*text, '\0', *size))
        return ws_error(WS_ERR_INPUT, "this is UTF-16 or binary; save it as UTF-8 text");
    if (*size >= 3 && memcmp(*text, BYTE_ORDER_MARK, 3) == 0) {
        *text += 3;
        *size -= 3;
    }
    return WS_OK;
}

static bool starts_with(const ws_tokens *tokens, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(tokens->end - tokens->next) >= length && !memcmp(tokens->next, prefix, length);
}

/* Text copied from a web page has no-break spaces, and joined files have a mark in the middle. */
static size_t space_length(const ws_tokens *tokens) {
    if (strchr(" \t\f\v", *tokens->next)) return 1;
    if (starts_with(tokens, "\xC2\xA0")) return 2;
    return starts_with(tokens, BYTE_ORDER_MARK) || starts_with(tokens, "\xE2\x80\x8B") ? 3 : 0;
}

static bool at_line_end(const ws_tokens *tokens) {
    return tokens->next == tokens->end || *tokens->next == '\n' || *tokens->next == '\r';
}

static ws_status read_string(ws_tokens *tokens) {
    for (tokens->next++; !at_line_end(tokens); tokens->next++) {
        char letter = *tokens->next;
        if (letter == '"') {
            tokens->next++;
            return WS_OK;
        }
        if (iscntrl((unsigned char)letter) && letter != '\t')
            return ws_error(WS_ERR_INPUT, "the text holds the control character 0x%02x", letter);
        if (starts_with(tokens, "\\\"") || starts_with(tokens, "\\\\")) letter = *++tokens->next;
        WS_PUSH(&tokens->text, letter);
    }
    return ws_error(WS_ERR_INPUT, "the text has no closing '\"'");
}

static ws_status read_word(ws_tokens *tokens) {
    while (!at_line_end(tokens) && !space_length(tokens) && !strchr("{};#\"", *tokens->next)) {
        unsigned char letter = (unsigned char)*tokens->next;
        if (starts_with(tokens, "“") || starts_with(tokens, "”"))
            return ws_error(WS_ERR_INPUT, "text needs straight quotes (\"), not curly ones");
        if (iscntrl(letter))
            return ws_error(WS_ERR_INPUT, "unexpected control character 0x%02x", letter);
        if (ispunct(letter) && !strchr("-_.", letter))
            return ws_error(WS_ERR_INPUT, "unexpected '%c'%s", letter,
                            letter == '/' ? "; a comment starts with '#'" : "");
        WS_PUSH(&tokens->text, *tokens->next++);
    }
    return WS_OK;
}

static ws_status read_token(ws_tokens *tokens) {
    if (tokens->next == tokens->end) {
        tokens->kind = WS_TOKEN_END;
    } else if (at_line_end(tokens)) {
        tokens->kind = WS_TOKEN_BREAK;
        tokens->next += starts_with(tokens, "\r\n") ? 2 : 1;
        tokens->next_line++;
    } else if (strchr("{};", *tokens->next)) {
        char mark = *tokens->next++;
        tokens->kind = mark == ';' ? WS_TOKEN_BREAK : WS_TOKEN_OPEN;
        if (mark == '}') tokens->kind = WS_TOKEN_CLOSE;
        WS_PUSH(&tokens->text, mark);
    } else {
        tokens->kind = *tokens->next == '"' ? WS_TOKEN_STRING : WS_TOKEN_WORD;
        WS_TRY(tokens->kind == WS_TOKEN_STRING ? read_string(tokens) : read_word(tokens));
        /* Names and texts end up in JSON. */
        json_t *valid = json_stringn(tokens->text.items, tokens->text.count);
        if (!valid)
            return ws_error(WS_ERR_INPUT, "this is not valid UTF-8; save the file as UTF-8");
        json_decref(valid);
    }
    return WS_OK;
}

ws_status ws_tokens_advance(ws_tokens *tokens) {
    while (tokens->next != tokens->end && space_length(tokens))
        tokens->next += space_length(tokens);
    if (starts_with(tokens, "#"))
        while (!at_line_end(tokens)) tokens->next++;
    tokens->line = tokens->next_line;
    tokens->text.count = 0;
    WS_RESERVE(&tokens->text, 1);
    WS_TRY(read_token(tokens));
    WS_PUSH(&tokens->text, '\0');
    return WS_OK;
}

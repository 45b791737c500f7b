/* Names, numbers and durations as people type and read them. */
#pragma once

#include "core/status.h"

#define WS_US 1000ULL
#define WS_MS (1000 * WS_US)
#define WS_SECOND (1000 * WS_MS)

/* A short text by value, so that several fit in one printf. */
typedef struct {
    char text[96];
} ws_word;

/* "; did you mean 'x'?" for the name nearest to a typo, or "". NULL names are skipped. */
ws_word ws_suggest(const char *typo, const char *const *names, size_t count);

/* Ignores letter case. `what` is for the message, such as "statement". */
ws_status ws_parse_name(const char *what, const char *text, const char *const *names, size_t count,
                        size_t *index);
/* If set, it is shown the names that ws_parse_name would have taken. For shell completion. */
extern void (*ws_on_unknown_name)(const char *const *names, size_t count);

/* Decimal, with `_` allowed between digits. */
ws_status ws_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);
/* Such as 0ms, 1.5s or 20us, up to a year. The units are ns, us, ms, s, m and h. */
ws_status ws_parse_duration(const char *text, uint64_t *duration_ns);

ws_status ws_parse_hex(const char *text, uint64_t *hash); /* Sixteen digits. */

ws_word ws_duration_word(uint64_t duration_ns); /* Exact, so that it parses back. */
ws_word ws_count_word(uint64_t count);          /* 1,234,567 */
ws_word ws_hex_word(uint64_t hash);             /* Sixteen digits. */

bool ws_starts_with_any(const char *text, const char *const *prefixes); /* Ends with NULL. */

static inline const char *ws_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#include "core/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_LENGTH_MAX = 48 };
#define DURATION_MAX_NS (WS_SECOND * 3600 * 24 * 365)

/* Edits from one to the other, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[NAME_LENGTH_MAX + 1][NAME_LENGTH_MAX + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0);
            best = WS_MIN(best, WS_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = WS_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

ws_word ws_suggest(const char *typo, const char *const *names, size_t count) {
    ws_word suggestion = {""};
    size_t length = strlen(typo);
    size_t best = length / 3 + 2;
    for (size_t i = 0; i < count && length <= NAME_LENGTH_MAX; i++) {
        if (!names[i] || strlen(names[i]) > NAME_LENGTH_MAX) continue;
        size_t distance = edit_distance(typo, length, names[i], strlen(names[i]));
        if (length >= 3 && strcasestr(names[i], typo)) distance = WS_MIN(distance, 2);
        if (distance >= best) continue;
        best = distance;
        snprintf(suggestion.text, sizeof suggestion.text, "; did you mean '%s'?", names[i]);
    }
    return suggestion;
}

void (*ws_on_unknown_name)(const char *const *names, size_t count);

ws_status ws_parse_name(const char *what, const char *text, const char *const *names, size_t count,
                        size_t *index) {
    for (*index = 0; *index < count; ++*index)
        if (names[*index] && strcasecmp(text, names[*index]) == 0) return WS_OK;
    if (ws_on_unknown_name) ws_on_unknown_name(names, count);
    return ws_error(WS_ERR_INPUT, "unknown %s '%.80s'%s", what, text,
                    ws_suggest(text, names, count).text);
}

/* Reads digits. Returns false if there are none, or too many. */
static bool read_digits(const char **text, uint64_t *number) {
    const char *start = *text;
    bool overflow = false;
    for (*number = 0; isdigit((unsigned char)**text); ++*text) {
        overflow |= __builtin_mul_overflow(*number, 10, number);
        overflow |= __builtin_add_overflow(*number, (uint64_t)(**text - '0'), number);
        if ((*text)[1] == '_' && isdigit((unsigned char)(*text)[2])) ++*text;
    }
    return *text != start && !overflow;
}

ws_status ws_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    const char *rest = text;
    if (read_digits(&rest, number) && !*rest && *number >= least && *number <= most) return WS_OK;
    return ws_error(WS_ERR_INPUT, "'%.80s' is not a whole number from %s to %s", text,
                    ws_count_word(least).text, ws_count_word(most).text);
}

static const struct {
    const char *name;
    uint64_t ns;
} units[] = {{"s", WS_SECOND},       {"ms", WS_MS}, {"us", WS_US},         {"ns", 1},
             {"µs", WS_US},          {"μs", WS_US}, {"m", 60 * WS_SECOND}, {"min", 60 * WS_SECOND},
             {"h", 3600 * WS_SECOND}};

ws_status ws_parse_duration(const char *text, uint64_t *duration_ns) {
    const char *rest = text;
    uint64_t whole = 0;
    bool valid = read_digits(&rest, &whole);
    const char *fraction = rest + (*rest == '.');
    rest = fraction + strspn(fraction, "0123456789");
    for (size_t i = 0; valid && i < WS_COUNT(units); i++) {
        if (strcasecmp(rest, units[i].name) != 0) continue;
        if (whole > DURATION_MAX_NS / units[i].ns)
            return ws_error(WS_ERR_INPUT, "'%.80s' is longer than the limit of a year", text);
        *duration_ns = whole * units[i].ns;
        for (uint64_t place = units[i].ns / 10; fraction < rest; fraction++, place /= 10)
            *duration_ns += place * (uint64_t)(*fraction - '0');
        return WS_OK;
    }
    return ws_error(WS_ERR_INPUT, "'%.80s' is not a duration such as 0ms, 1.5s or 20us", text);
}

ws_status ws_parse_hex(const char *text, uint64_t *hash) {
    if (strlen(text) != 16 || strspn(text, "0123456789abcdefABCDEF") != 16)
        return ws_error(WS_ERR_INPUT, "'%.80s' is not 16 hexadecimal digits", text);
    *hash = strtoull(text, NULL, 16);
    return WS_OK;
}

ws_word ws_duration_word(uint64_t duration_ns) {
    size_t unit = duration_ns ? 0 : 1;
    while (duration_ns && duration_ns < units[unit].ns) unit++;
    ws_word word;
    char *end = word.text + sprintf(word.text, "%" PRIu64, duration_ns / units[unit].ns);
    uint64_t rest = duration_ns % units[unit].ns;
    if (rest) *end++ = '.';
    for (uint64_t place = units[unit].ns / 10; rest; rest %= place, place /= 10)
        *end++ = (char)('0' + rest / place);
    snprintf(end, 4, "%s", units[unit].name);
    return word;
}

ws_word ws_count_word(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    ws_word word;
    char *end = word.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return word;
}

ws_word ws_hex_word(uint64_t hash) {
    ws_word word;
    snprintf(word.text, sizeof word.text, "%016" PRIx64, hash);
    return word;
}

bool ws_starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (!strncmp(text, *prefixes, strlen(*prefixes))) return true;
    return false;
}

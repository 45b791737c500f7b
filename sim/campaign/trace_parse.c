#include "campaign/trace.h"

#include "core/file.h"
#include "core/words.h"
#include "scenario/parse.h"
#include "scenario/pool.h"
#include "scenario/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\f\v"

typedef struct {
    const char *next, *end;
    const char *line_start;
    uint32_t line;
    char *key;   /* The line's first word. It owns the line. */
    char *value; /* The rest. */
} reader;

typedef enum {
    FIELD_EXECUTOR,
    FIELD_PROGRAM,
    FIELD_FOLDER,
    FIELD_OPTION,
    FIELD_ARGUMENT,
    FIELD_BUILD,
    FIELD_IGNORE,
    FIELD_RUN_SIZE,
    FIELD_FINDING,
    FIELD_FINGERPRINT,
    FIELD_HASH,
    FIELD_SCENARIO,
    FIELDS
} field;

static const char *const field_names[FIELDS] = {"executor", "program",     "folder", "option",
                                                "argument", "build",       "ignore", "run-size",
                                                "finding",  "fingerprint", "hash",   "scenario"};

/* A trace pasted from a web page is indented with no-break spaces. */
static const char *skip_blanks(const char *at, const char *end) {
    for (; at < end; at++) {
        if (at + 1 < end && memcmp(at, "\xC2\xA0", 2) == 0)
            at++;
        else if (!strchr(BLANKS, *at))
            break;
    }
    return at;
}

/* Moves to the next line that is neither blank nor a comment. Returns false at the end. */
static bool next_line(reader *r) {
    while (r->next < r->end) {
        r->line_start = r->next;
        r->line++;
        const char *start = skip_blanks(r->next, r->end);
        const char *stop = start;
        while (stop < r->end && *stop != '\n' && *stop != '\r') stop++;
        r->next = stop + (stop < r->end) + (r->end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0);
        while (stop > start && strchr(BLANKS, stop[-1])) stop--;
        if (stop == start || *start == '#') continue;
        free(r->key);
        r->key = ws_format("%.*s", (int)(stop - start), start);
        r->value = r->key + strcspn(r->key, BLANKS);
        if (*r->value) *r->value++ = '\0';
        r->value += strspn(r->value, BLANKS);
        return true;
    }
    return false;
}

static ws_status expect_line(reader *r) {
    return next_line(r) ? WS_OK : ws_error(WS_ERR_INPUT, "the trace is cut off before its 'end'");
}

static bool line_is(const reader *r, const char *word) {
    return strcasecmp(r->key, word) == 0 && !*r->value;
}

static const char *keep_text(ws_trace *trace, const char *value) {
    char *text = ws_copy_text(value);
    char *to = text;
    for (; *value; value++) {
        bool escaped =
            *value == '%' && isxdigit((unsigned char)value[1]) && isxdigit((unsigned char)value[2]);
        *to++ = (char)(escaped ? strtol((char[]){value[1], value[2], 0}, NULL, 16) : *value);
        value += escaped ? 2 : 0;
    }
    *to = '\0';
    WS_PUSH(&trace->texts, text);
    return text;
}

static ws_status read_field(ws_trace *trace, field name, const char *value) {
    ws_target *target = &trace->target;
    ws_kind ignored = WS_KINDS;
    switch (name) {
    case FIELD_EXECUTOR:
    case FIELD_PROGRAM:
        target->name = keep_text(trace, value);
        target->is_program = name == FIELD_PROGRAM;
        break;
    case FIELD_FOLDER: trace->folder = keep_text(trace, value); break;
    case FIELD_OPTION: WS_PUSH(&target->options, keep_text(trace, value)); break;
    case FIELD_ARGUMENT: WS_PUSH(&target->arguments, keep_text(trace, value)); break;
    case FIELD_BUILD: trace->build_id = keep_text(trace, value); break;
    case FIELD_IGNORE:
        WS_TRY(ws_kind_parse(value, &ignored));
        target->ignore_races |= ignored == WS_DATA_RACE;
        break;
    case FIELD_RUN_SIZE:
        return ws_parse_number(value, WS_RUN_SIZE_MIN, WS_RUN_SIZE_MAX, &trace->run_size);
    case FIELD_FINDING: trace->has_finding = true; return ws_kind_parse(value, &trace->kind);
    case FIELD_FINGERPRINT: return ws_parse_hex(value, &trace->fingerprint);
    case FIELD_HASH: return ws_parse_hex(value, &trace->hash);
    default: break;
    }
    return WS_OK;
}

static ws_status read_header(ws_trace *trace, reader *r) {
    uint64_t version = 0;
    if (!next_line(r) || strcasecmp(r->key, "wakesim") != 0 ||
        strncasecmp(r->value, "trace", 5) != 0 ||
        ws_parse_number(r->value + 5 + strspn(r->value + 5, BLANKS), 1, UINT32_MAX, &version) !=
            WS_OK)
        return ws_error(WS_ERR_INPUT, "this is not a trace, which starts with 'wakesim trace %d'",
                        WS_TRACE_VERSION);
    if (version > WS_TRACE_VERSION)
        return ws_error(WS_ERR_INPUT, "the trace has format version %s; it needs a newer wakesim",
                        ws_count_word(version).text);
    uint32_t seen = 0;
    for (size_t name = 0; name != FIELD_SCENARIO; seen |= 1U << name) {
        WS_TRY(expect_line(r));
        WS_TRY(ws_parse_name("field", r->key, field_names, FIELDS, &name));
        if ((seen >> name) & 1 && name != FIELD_OPTION && name != FIELD_ARGUMENT)
            return ws_error(WS_ERR_INPUT, "'%s' is given twice", field_names[name]);
        WS_TRY(read_field(trace, (field)name, r->value));
    }
    if (!trace->target.name || !*trace->target.name)
        return ws_error(WS_ERR_INPUT, "the trace names no 'executor'");
    if (!((seen >> FIELD_HASH) & 1)) return ws_error(WS_ERR_INPUT, "the trace has no 'hash'");
    if (trace->has_finding != ((seen >> FIELD_FINGERPRINT) & 1))
        return ws_error(WS_ERR_INPUT, "'finding' and 'fingerprint' go together");
    return WS_OK;
}

static ws_status read_decision(ws_schedule *schedule, uint32_t kind, char *text) {
    char *equals = strchr(text, '=');
    if (!equals) return ws_error(WS_ERR_INPUT, "'%.80s' is not a decision such as 3=1", text);
    *equals = '\0';
    uint64_t index = 0;
    uint64_t value = 0;
    WS_TRY(ws_parse_number(text, 0, UINT32_MAX, &index));
    WS_TRY(ws_parse_number(equals + 1, 0, UINT32_MAX, &value));
    WS_PUSH(schedule, (ws_decision){kind, (uint32_t)index, (uint32_t)value});
    return WS_OK;
}

static ws_status read_decisions(ws_schedule *schedule, reader *r) {
    WS_TRY(expect_line(r));
    while (!line_is(r, "end")) {
        size_t kind = 0;
        WS_TRY(ws_parse_name("decision", r->key, ws_choice_names, WS_CHOICE_KINDS, &kind));
        char *rest = NULL;
        for (char *text = strtok_r(r->value, BLANKS, &rest); text && *text != '#';
             text = strtok_r(NULL, BLANKS, &rest))
            WS_TRY(read_decision(schedule, (uint32_t)kind, text));
        WS_TRY(expect_line(r));
    }
    ws_schedule_sort(schedule);
    for (size_t i = 1; i < schedule->count; i++) {
        const ws_decision *decision = &schedule->items[i];
        if (decision->kind == decision[-1].kind && decision->index == decision[-1].index)
            return ws_error(WS_ERR_INPUT, "decision '%s %u' is given twice",
                            ws_choice_names[decision->kind], decision->index);
    }
    return next_line(r) ? ws_error(WS_ERR_INPUT, "text follows the trace's 'end'") : WS_OK;
}

ws_status ws_trace_parse(ws_trace *trace, const char *text, size_t size, const char *origin) {
    ws_trace_free(trace);
    ws_status status = ws_text_begin(&text, &size);
    reader r = {.next = text, .end = text + size, .key = ws_copy_text("")};
    r.value = r.key;
    if (status == WS_OK) status = read_header(trace, &r);
    const char *scenario = r.next;
    uint32_t scenario_line = r.line + 1;
    do {
        if (status == WS_OK) status = expect_line(&r);
    } while (status == WS_OK && !line_is(&r, "decisions"));
    size_t scenario_size = status == WS_OK ? (size_t)(r.line_start - scenario) : 0;
    if (status == WS_OK) status = read_decisions(&trace->run.schedule, &r);
    free(r.key);
    if (status != WS_OK)
        return ws_error(status, "%s:%u: %s", origin, WS_MAX(r.line, 1), ws_error_message());
    return ws_scenario_parse(&trace->run.scenario, scenario, scenario_size, origin, scenario_line);
}

ws_status ws_trace_load(ws_trace *trace, const char *path) {
    char *text = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(path, &text, &size));
    ws_status status = ws_trace_parse(trace, text, size, path);
    free(text);
    return status;
}

#include "core/file.h"
#include "report/ci.h"
#include "report/summary.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, RESULTS } result;

typedef struct {
    FILE *out;
    const char *name;
    size_t cases, counts[RESULTS];
} suite;

/* The text is UTF-8. XML has no way to hold control characters, U+FFFE or U+FFFF. */
static void print_escaped(FILE *out, const char *text, size_t length) {
    for (const char *end = text + length; text < end; text++) {
        if (strchr("<>&\"", *text)) {
            fprintf(out, "&#%d;", *text);
        } else if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
            fputc('?', out);
            text += 2;
        } else {
            fputc((unsigned char)*text < ' ' && *text != '\n' && *text != '\t' ? '?' : *text, out);
        }
    }
}

static void print_attribute(FILE *out, const char *name, const char *text) {
    fprintf(out, " %s=\"", name);
    print_escaped(out, text, strcspn(text, "\n"));
    fputc('"', out);
}

static void add_case(suite *s, const char *name, result outcome, const char *message,
                     const char *details) {
    static const char *const elements[RESULTS] = {NULL, "failure", "error", "skipped"};
    s->cases++;
    s->counts[outcome]++;
    fputs("    <testcase", s->out);
    print_attribute(s->out, "classname", s->name);
    print_attribute(s->out, "name", name);
    if (outcome == PASSED) {
        fputs("/>\n", s->out);
        return;
    }
    fprintf(s->out, ">\n      <%s", elements[outcome]);
    print_attribute(s->out, "message", message);
    fputc('>', s->out);
    print_escaped(s->out, details, strlen(details));
    fprintf(s->out, "</%s>\n    </testcase>\n", elements[outcome]);
}

static void add_finding(suite *s, const json_t *finding) {
    bool known = json_is_true(json_object_get(finding, "known"));
    ws_buffer details;
    ws_print_finding(ws_buffer_open(&details), finding);
    /* GitLab drops cases that share a name. */
    char *name =
        ws_format("%s %s", ws_text_field(finding, "kind"), ws_text_field(finding, "fingerprint"));
    add_case(s, name, known ? SKIPPED : FAILURE,
             known ? "In the baseline." : ws_text_field(finding, "message"),
             ws_buffer_close(&details));
    free(details.bytes);
    free(name);
}

static void add_cases(suite *s, const json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    json_t *quiet_kinds = json_copy(json_object_get(summary, "chances"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        add_finding(s, json_array_get(findings, i));
        json_object_del(quiet_kinds, ws_text_field(json_array_get(findings, i), "kind"));
    }
    const char *doubt = ws_text_field(summary, "doubt");
    if (*doubt) add_case(s, "inconclusive", ERROR, doubt, doubt);
    const char *kind = NULL;
    json_t *chances = NULL;
    json_object_foreach(quiet_kinds, kind, chances) {
        add_case(s, kind, json_integer_value(chances) ? PASSED : SKIPPED,
                 "It had no chance to occur.", "");
    }
    json_decref(quiet_kinds);
}

void ws_print_junit(FILE *out, const json_t *summary) {
    char *name = ws_summary_title(summary);
    ws_buffer cases;
    suite s = {.out = ws_buffer_open(&cases), .name = name};
    add_cases(&s, summary);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"wakesim\">\n  <testsuite",
          out);
    print_attribute(out, "name", name);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
            s.cases, s.counts[FAILURE], s.counts[ERROR], s.counts[SKIPPED],
            json_number_value(json_object_get(summary, "seconds")));
    fprintf(out, "%s  </testsuite>\n</testsuites>\n", ws_buffer_close(&cases));
    free(cases.bytes);
    free(name);
}

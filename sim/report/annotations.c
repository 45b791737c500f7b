#include "core/file.h"
#include "report/ci.h"
#include "report/summary.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

#define IN_MESSAGE "%\r\n"
#define IN_PROPERTY IN_MESSAGE ":,"

static void print_escaped(FILE *out, const char *text, const char *special) {
    for (; *text; text++) fprintf(out, strchr(special, *text) ? "%%%02X" : "%c", *text);
}

static void annotate(FILE *out, const char *level, const char *what, const json_t *summary,
                     const char *file, const char *message) {
    char *target = ws_summary_title(summary);
    fprintf(out, "::%s title=%s in ", level, what);
    print_escaped(out, target, IN_PROPERTY);
    if (*file) fputs(",file=", out);
    print_escaped(out, file, IN_PROPERTY);
    fputs("::", out);
    print_escaped(out, message, IN_MESSAGE);
    fputc('\n', out);
    free(target);
}

void ws_print_annotations(FILE *out, const json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        ws_buffer text;
        ws_print_finding(ws_buffer_open(&text), finding);
        annotate(out, json_is_true(json_object_get(finding, "known")) ? "notice" : "error",
                 ws_text_field(finding, "kind"), summary, ws_text_field(finding, "origin"),
                 ws_buffer_close(&text));
        free(text.bytes);
    }
    if (*ws_text_field(summary, "doubt"))
        annotate(out, "warning", "inconclusive", summary, "", ws_text_field(summary, "doubt"));
}

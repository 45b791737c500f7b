#include "report/page.h"

#include "report/finding.h"
#include "report/timeline_forms.h"

#include <stdlib.h>
#include <string.h>

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" WS_PAGES_FOLDER "/" file "\"\n"          \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(*-parentheses) */

EMBED(ws_page_html, "page.html");
EMBED(ws_page_css, "page.css");
EMBED(ws_page_common_js, "common.js");
EMBED(ws_page_chart_js, "chart.js");
EMBED(ws_page_timeline_js, "timeline.js");
EMBED(ws_page_comparison_js, "comparison.js");
EMBED(ws_page_main_js, "main.js");

/* `<` stands only in JSON's strings, where its escape means the same and cannot end a script. */
static int write_escaped(const char *bytes, size_t size, void *out) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(bytes[i], out);
    }
    return 0;
}

/* Writes the template up to the slot, and returns what follows the slot. */
static const char *write_up_to(FILE *out, const char *template, const char *slot) {
    const char *at = strstr(template, slot);
    WS_ASSERT(at);
    fwrite(template, 1, (size_t)(at - template), out);
    return at + strlen(slot);
}

ws_status ws_page_save(const char *path, json_t *comparison, json_t *timelines) {
    const char *const scripts[] = {ws_page_common_js, ws_page_chart_js, ws_page_timeline_js,
                                   ws_page_comparison_js, ws_page_main_js};
    json_t *data = json_pack("{sO* sO}", "comparison", comparison, "timelines", timelines);
    ws_buffer page;
    FILE *out = ws_buffer_open(&page);
    const char *rest = write_up_to(out, ws_page_html, "/*STYLE*/");
    fputs(ws_page_css, out);
    rest = write_up_to(out, rest, "/*DATA*/");
    json_dump_callback(data, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(6));
    rest = write_up_to(out, rest, "/*SCRIPT*/");
    for (size_t i = 0; i < WS_COUNT(scripts); i++) fputs(scripts[i], out);
    fputs(rest, out);
    json_decref(data);
    return ws_buffer_save(&page, path);
}

json_t *ws_bug_timeline_json(const ws_bug *bug) {
    ws_story story;
    ws_story_open(&story, &bug->example.scenario, &bug->recording, false);
    json_t *timeline = ws_timeline_json(&story, bug->trace);
    ws_story_close(&story);
    return timeline;
}

ws_status ws_pages_save_for_bugs(const char *folder, const ws_bug_list *list, json_t *findings) {
    ws_status status = WS_OK;
    for (size_t i = 0; i < list->bugs.count && status == WS_OK; i++) {
        char *path = ws_bug_path(folder, &list->bugs.items[i], "html");
        json_t *timelines = json_pack("[o]", ws_bug_timeline_json(&list->bugs.items[i]));
        status = ws_page_save(path, NULL, timelines);
        if (status == WS_OK)
            json_object_set_new(json_array_get(findings, i), "page", ws_json_text(path));
        json_decref(timelines);
        free(path);
    }
    return status;
}

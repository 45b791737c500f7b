#include "report/text.h"

#include "core/file.h"
#include "core/words.h"
#include "report/summary.h"
#include "report/timeline_forms.h"
#include "scenario/print.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COLUMNS = 100, WASTED_POLLS_TOLD = 3 };

static bool takes_colour(FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(fileno(out));
}

void ws_print_styled(FILE *out, ws_style style, const char *format, ...) {
    static const char *const codes[] = {"", "1", "2", "1;31", "1;32", "1;33"};
    ws_buffer buffer;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(ws_buffer_open(&buffer), format, arguments);
    va_end(arguments);
    char *text = ws_buffer_close(&buffer);
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter) && *letter != '\n' && *letter != '\t') *letter = '?';
    if (style != WS_PLAIN && takes_colour(out))
        fprintf(out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, out);
    free(text);
}

static void print_hanging(FILE *out, int indent, const char *label, const char *text) {
    const size_t width = (size_t)(COLUMNS - indent);
    for (; *text; label = "") {
        size_t length = strcspn(text, "\n");
        if (length > width) {
            const char *space = memrchr(text, ' ', width + 1);
            length = space && space != text ? (size_t)(space - text)
                                            : width + strcspn(text + width, " \n");
        }
        ws_print_styled(out, WS_PLAIN, "%-*s%.*s\n", indent, label, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

void ws_print_wrapped(FILE *out, int indent, const char *text) {
    print_hanging(out, indent, "", text);
}

static void print_joined(FILE *out, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++)
        fprintf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(texts, i)));
}

void ws_print_field(FILE *out, const char *label, const json_t *value) {
    ws_buffer buffer;
    print_joined(ws_buffer_open(&buffer), value);
    if (json_is_string(value)) fputs(json_string_value(value), buffer.stream);
    char *text = ws_buffer_close(&buffer);
    char *indented = ws_format("  %s", label);
    print_hanging(out, 14, indented, *text ? text : "none");
    free(indented);
    free(text);
}

void ws_print_finding_briefly(FILE *out, const json_t *finding) {
    bool blames_task = strcmp(ws_text_field(finding, "blame"), "task") == 0;
    uint64_t count = ws_number_field(finding, "count");
    ws_print_styled(out, blames_task ? WS_YELLOW : WS_RED, "%s", ws_text_field(finding, "kind"));
    if (blames_task) fputs(" (the task's fault)", out);
    if (json_is_true(json_object_get(finding, "known"))) fputs(" (known)", out);
    if (*ws_text_field(finding, "fingerprint"))
        ws_print_styled(out, WS_DIM, "  %s", ws_text_field(finding, "fingerprint"));
    if (count)
        ws_print_styled(out, WS_DIM, ", in %s run%s", ws_count_word(count).text, ws_plural(count));
    if (*ws_text_field(finding, "seed"))
        ws_print_styled(out, WS_DIM, ", from seed %s", ws_text_field(finding, "seed"));
    if (*ws_text_field(finding, "origin"))
        ws_print_styled(out, WS_DIM, " of %s", ws_text_field(finding, "origin"));
    fputc('\n', out);
    ws_print_wrapped(out, 2, ws_text_field(finding, "message"));
}

static void print_lines(FILE *out, const char *text, bool numbered) {
    if (*text) fputc('\n', out);
    for (unsigned line = 1; *text; line++) {
        int length = (int)strcspn(text, "\n");
        ws_print_styled(out, WS_DIM, numbered ? "  %4u | " : "  output | ", line);
        ws_print_styled(out, WS_PLAIN, "%.*s\n", length, text);
        text += length + (text[length] != '\0');
    }
}

void ws_print_finding(FILE *out, const json_t *finding) {
    const json_t *events = json_object_get(finding, "events");
    const json_t *needs = json_object_get(finding, "needs");
    ws_print_finding_briefly(out, finding);
    print_lines(out, ws_text_field(finding, "scenario"), true);
    if (json_array_size(events)) fputc('\n', out);
    for (size_t i = 0; i < json_array_size(events); i++)
        ws_print_styled(out, WS_PLAIN, "  %s\n", json_string_value(json_array_get(events, i)));
    print_lines(out, ws_text_field(finding, "output"), false);
    fputc('\n', out);
    if (json_array_size(needs)) {
        fputs("  Needs:  ", out);
        print_joined(out, needs);
        fputc('\n', out);
    }
    if (*ws_text_field(finding, "trace")) {
        char *path = ws_path_for_shell(ws_text_field(finding, "trace"));
        fputs("  Replay: ", out);
        ws_print_styled(out, WS_BOLD, "wakesim replay %s", path);
        fputc('\n', out);
        free(path);
    }
    if (*ws_text_field(finding, "page"))
        ws_print_styled(out, WS_PLAIN, "  Page:   %s\n", ws_text_field(finding, "page"));
    if (json_is_false(json_object_get(finding, "replays")))
        ws_print_wrapped(out, 2,
                         "In a fresh process this did not replay exactly, so the code depends on "
                         "something outside the simulation.");
    if (json_array_size(needs) || *ws_text_field(finding, "trace")) fputc('\n', out);
}

static void print_verdict(FILE *out, const json_t *summary) {
    char *title = ws_summary_title(summary);
    size_t known = ws_number_field(summary, "known");
    size_t findings = json_array_size(json_object_get(summary, "findings"));
    uint64_t runs = ws_number_field(summary, "runs");
    uint64_t polls = ws_number_field(summary, "polls");
    double seconds = json_number_value(json_object_get(summary, "seconds"));
    ws_print_styled(out, WS_BOLD, "%s", title);
    free(title);
    fputs(": ", out);
    if (known)
        ws_print_styled(out, ws_summary_exit(summary) == WS_EXIT_CLEAN ? WS_GREEN : WS_RED,
                        "%zu new finding%s and %zu known", findings - known,
                        ws_plural(findings - known), known);
    else if (findings)
        ws_print_styled(out, WS_RED, "%zu finding%s", findings, ws_plural(findings));
    else
        ws_print_styled(out, ws_summary_exit(summary) == WS_EXIT_CLEAN ? WS_GREEN : WS_YELLOW, "%s",
                        ws_text_field(summary, "status"));
    fprintf(out, " in %s run%s", ws_count_word(runs).text, ws_plural(runs));
    if (polls) fprintf(out, ", %s poll%s", ws_count_word(polls).text, ws_plural(polls));
    if (seconds > 0) fprintf(out, ", %.1f s", seconds);
    fputs(json_is_true(json_object_get(summary, "interrupted")) ? " (interrupted)\n" : "\n", out);
}

static void print_coverage(FILE *out, const json_t *search) {
    uint64_t schedules = ws_number_field(search, "schedules");
    uint64_t covered = ws_number_field(search, "covered");
    if (!json_is_true(json_object_get(search, "complete")))
        fprintf(out, "The search stopped before it had covered bound %s. ",
                ws_count_word(ws_number_field(search, "bound")).text);
    if (json_is_true(json_object_get(search, "whole")))
        fprintf(out, "Covered every schedule, of which there are %s. ",
                ws_count_word(schedules).text);
    else if (schedules)
        fprintf(out,
                "Covered every schedule with up to %s preemption%s or other departure%s from the "
                "dull one, of which there are %s. ",
                ws_count_word(covered).text, ws_plural(covered), ws_plural(covered),
                ws_count_word(schedules).text);
}

static void print_guidance(FILE *out, const json_t *summary) {
    const char *feedback = ws_text_field(summary, "feedback");
    fprintf(out, "Engine %s, feedback %s, %s inputs tried", ws_text_field(summary, "engine"),
            strcmp(feedback, "both") == 0 ? "code and states" : feedback,
            ws_count_word(ws_number_field(summary, "inputs")).text);
    if (json_object_get(summary, "corpus"))
        fprintf(out, " and %s kept", ws_count_word(ws_number_field(summary, "corpus")).text);
    if (json_object_get(summary, "stability"))
        fprintf(out, ", stability %.1f%%",
                json_number_value(json_object_get(summary, "stability")));
    fputs(".\n", out);
    if (json_is_false(json_object_get(summary, "instrumented")))
        fputs("The code gives no coverage of its own; 'wakesim build' adds that.\n", out);
}

/* The closing lines: the verdict, and what was and was not tested. */
static void print_totals(FILE *out, const json_t *summary) {
    uint64_t cut_short = ws_number_field(summary, "cut_short");
    uint64_t ignored = ws_number_field(summary, "ignored");
    const json_t *untested = json_object_get(summary, "untested");
    print_verdict(out, summary);
    ws_buffer buffer;
    FILE *notes = ws_buffer_open(&buffer);
    if (cut_short)
        fprintf(notes,
                "%s run%s cut short, and not judged to the end: ", ws_count_word(cut_short).text,
                cut_short == 1 ? " was" : "s were");
    if (*ws_text_field(summary, "doubt")) fprintf(notes, "%s\n", ws_text_field(summary, "doubt"));
    if (ignored)
        fprintf(notes, "%s run%s had findings that were not asked for.\n",
                ws_count_word(ignored).text, ws_plural(ignored));
    if (json_object_get(summary, "exhaustive"))
        print_coverage(notes, json_object_get(summary, "exhaustive"));
    if (json_object_get(summary, "engine")) print_guidance(notes, summary);
    if (*ws_text_field(summary, "seed"))
        fprintf(notes, "Seeds from %s, generator %s. ", ws_text_field(summary, "seed"),
                ws_count_word(ws_number_field(summary, "generator")).text);
    fprintf(notes, "Hash %s.\n", ws_text_field(summary, "hash"));
    if (strcmp(ws_text_field(summary, "threads"), "one thread") != 0)
        fprintf(notes, "Threads were %s, with %s memory.\n", ws_text_field(summary, "threads"),
                ws_text_field(summary, "memory_model"));
    if (json_array_size(untested) && json_object_get(summary, "seconds")) {
        fputs("Untested, for want of a chance to occur: ", notes);
        print_joined(notes, untested);
        fputs(".\n", notes);
    }
    char *text = ws_buffer_close(&buffer);
    ws_print_wrapped(out, 2, text);
    free(text);
}

void ws_print_summary(FILE *out, const json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        ws_print_finding(out, json_array_get(findings, i));
    print_totals(out, summary);
}

static bool is_wasted_poll(const ws_entry *entry, const ws_entry *end) {
    return end - entry >= 2 && entry[0].event.kind == WS_EVENT_POLL &&
           !(entry[0].event.detail & WS_TASK_OWED) && entry[1].event.kind == WS_EVENT_PENDING;
}

/* A spinning executor would fill the screen, so only the start of a spin is told. */
static void print_entries(FILE *out, const ws_story *story) {
    const ws_entry *entries = story->recording->entries.items;
    size_t count = story->recording->entries.count;
    size_t counted = 0, notes = 0;
    for (size_t i = 0; i < count;) {
        size_t wasted = 0;
        while (is_wasted_poll(&entries[i + 2 * wasted], &entries[count])) wasted++;
        size_t untold = wasted > 2 * WASTED_POLLS_TOLD ? wasted - WASTED_POLLS_TOLD : 0;
        for (size_t end = i + WS_MAX(2 * (wasted - untold), 1); i < end; i++) {
            if (!ws_story_is_worth_telling(story, &entries[i])) continue;
            for (; counted <= i; counted++) notes += entries[counted].event.kind == WS_EVENT_NOTE;
            if (story->numbered) fprintf(out, "%5zu ", counted - notes);
            ws_story_tell_row(out, story, &entries[i]);
            fputc('\n', out);
        }
        if (untold)
            fprintf(out, "%9s  (%s more polls that were not owed)\n", "...",
                    ws_count_word(untold).text);
        i += 2 * untold;
    }
    if (story->recording->truncated)
        fprintf(out, "%9s  (of the rest of this run, only what was said is kept)\n", "...");
}

void ws_print_story(FILE *out, const ws_story *story, bool with_scenario) {
    ws_buffer buffer;
    if (with_scenario && story->scenario->actors.count) {
        ws_scenario_print(ws_buffer_open(&buffer), story->scenario, "", NULL);
        print_lines(out, ws_buffer_close(&buffer), true);
        free(buffer.bytes);
        fputc('\n', out);
    }
    print_entries(ws_buffer_open(&buffer), story);
    ws_print_styled(out, WS_PLAIN, "%s", ws_buffer_close(&buffer));
    free(buffer.bytes);
    if (story->recording->output) print_lines(out, story->recording->output, false);
    fputc('\n', out);
    ws_timeline_text(out, story);
}

void ws_print_run(FILE *out, const ws_story *story, const json_t *summary, bool with_scenario) {
    const json_t *findings = json_object_get(summary, "findings");
    ws_print_story(out, story, with_scenario);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        ws_print_finding_briefly(out, json_array_get(findings, i));
        fputc('\n', out);
    }
    print_totals(out, summary);
}

#include "report/comparison.h"

#include "core/file.h"
#include "report/summary.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 100, GAP = 2, CELL_WIDTH_MAX = 30, SIDE_WIDTH = 46 };

static bool starts_letter(char byte) {
    return (byte & 0xc0) != 0x80;
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++) width += starts_letter(*text);
    return width;
}

/* What does not fit loses its start, since paths differ at their ends. Returns the width. */
static size_t print_fitted(FILE *out, ws_style style, const char *text, size_t room) {
    size_t width = width_of(text);
    for (size_t left = width; width > room && (left >= room || !starts_letter(*text)); text++)
        left -= starts_letter(*text);
    ws_print_styled(out, style, "%s%s", width > room ? "…" : "", text);
    return WS_MIN(width, room);
}

static char *cell_text(const json_t *cell) {
    const char *change = ws_text_field(cell, "change");
    return ws_format("%s%s%s", ws_text_field(cell, "text"), *change ? " " : "", change);
}

static size_t column_width(const json_t *tables, size_t column) {
    size_t width = 0;
    for (size_t t = 0; t < json_array_size(tables); t++) {
        const json_t *rows = json_object_get(json_array_get(tables, t), "rows");
        for (size_t r = 0; r < json_array_size(rows); r++) {
            char *text = cell_text(json_array_get(json_array_get(rows, r), column));
            width = WS_MAX(width, width_of(text));
            free(text);
        }
    }
    return WS_MIN(width, CELL_WIDTH_MAX);
}

/* The labels, the first executor, and the columns from `first` up to `end`. */
static void print_row(FILE *out, const json_t *row, bool is_heading, const size_t *widths,
                      size_t first, size_t end) {
    size_t padding = 0;
    for (size_t column = 0; column < end; column = column == 1 ? first : column + 1) {
        const json_t *cell = json_array_get(row, column);
        const char *tone = ws_text_field(cell, "tone");
        ws_style style = is_heading ? WS_BOLD : WS_PLAIN;
        if (*tone) style = strcmp(tone, "better") == 0 ? WS_GREEN : WS_RED;
        char *text = cell_text(cell);
        fprintf(out, "%*s", (int)padding, "");
        padding = GAP + widths[column] - print_fitted(out, style, text, widths[column]);
        free(text);
    }
    fputc('\n', out);
}

static void print_tables(FILE *out, const json_t *comparison) {
    json_t *tables = ws_comparison_tables(comparison);
    size_t columns = 1 + json_array_size(json_object_get(comparison, "executors"));
    size_t *widths = ws_alloc(columns, sizeof *widths);
    for (size_t column = 0; column < columns; column++)
        widths[column] = column_width(tables, column);
    for (size_t first = 2, end = first; first < columns; first = end) {
        size_t used = widths[0] + GAP + widths[1];
        for (; end < columns && used + GAP + widths[end] <= COLUMNS; end++)
            used += GAP + widths[end];
        for (size_t t = 0; t < json_array_size(tables); t++) {
            const json_t *rows = json_object_get(json_array_get(tables, t), "rows");
            for (size_t r = 0; r < json_array_size(rows); r++)
                print_row(out, json_array_get(rows, r), r == 0, widths, first, end);
            fputc('\n', out);
        }
    }
    free(widths);
    json_decref(tables);
}

static void print_executor(FILE *out, const json_t *executor) {
    const json_t *remarks = json_object_get(executor, "remarks");
    const json_t *findings = json_object_get(executor, "findings");
    ws_print_styled(out, WS_BOLD, "%s", ws_text_field(executor, "label"));
    fputs(json_array_size(remarks) ? "\n" : ": no findings.\n", out);
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        char *line =
            ws_format("%s: %s", ws_text_field(remark, "topic"), ws_text_field(remark, "text"));
        ws_print_wrapped(out, 2, line);
        free(line);
        for (size_t f = 0; f < json_array_size(findings); f++) {
            const json_t *finding = json_array_get(findings, f);
            if (strcmp(ws_text_field(finding, "kind"), ws_text_field(remark, "topic")) != 0 ||
                !*ws_text_field(finding, "trace"))
                continue;
            char *path = ws_path_for_shell(ws_text_field(finding, "trace"));
            ws_print_styled(out, WS_DIM, "    wakesim replay %s\n", path);
            free(path);
        }
    }
}

static const char *label_at(const json_t *comparison, size_t index) {
    return ws_text_field(json_array_get(json_object_get(comparison, "executors"), index), "label");
}

/* Rows count from the step at which the runs part, so that those stand side by side. */
static const char *step_in_row(const json_t *run, long row) {
    long at = (long)(ws_number_field(run, "parts_at") - ws_number_field(run, "first_step")) + row;
    const json_t *text = at < 0 ? NULL : json_array_get(json_object_get(run, "steps"), (size_t)at);
    if (text) return json_string_value(text);
    return row == 0 ? "(the run is over)" : "";
}

static void print_pair(FILE *out, ws_style style, char mark, const char *left, const char *right) {
    fprintf(out, "%c ", mark);
    size_t width = print_fitted(out, style, left, SIDE_WIDTH);
    fprintf(out, "%*s |%s", (int)(SIDE_WIDTH - width), "", *right ? " " : "");
    print_fitted(out, style, right, SIDE_WIDTH);
    fputc('\n', out);
}

static void print_side_by_side(FILE *out, const json_t *comparison, const json_t *divergence) {
    const json_t *first = json_array_get(json_object_get(divergence, "runs"), 0);
    const json_t *second = json_array_get(json_object_get(divergence, "runs"), 1);
    long reach = (long)(json_array_size(json_object_get(first, "steps")) +
                        json_array_size(json_object_get(second, "steps")));
    ws_print_wrapped(out, 4, ws_text_field(divergence, "scenario"));
    fputc('\n', out);
    print_pair(out, WS_BOLD, ' ', label_at(comparison, 0), label_at(comparison, 1));
    if (ws_number_field(first, "first_step")) print_pair(out, WS_DIM, ' ', "...", "...");
    for (long row = -reach; row <= reach; row++) {
        const char *left = step_in_row(first, row);
        const char *right = step_in_row(second, row);
        if (*left || *right)
            print_pair(out, row ? WS_PLAIN : WS_YELLOW, row ? ' ' : '>', left, right);
    }
}

static const char *order_sentence(const json_t *divergence) {
    if (json_is_object(divergence))
        return "The smallest scenario found on which they order tasks differently:";
    return "No scenario was found on which they order tasks differently.";
}

char *ws_comparison_footnote(const json_t *comparison) {
    return ws_format(
        "%s runs each, seeds from %s, generator %s. Changes are from the first column, "
        "± a paired 95%% interval. A run that did not finish costs at least what it "
        "cost an executor that finished it.",
        ws_count_word(ws_number_field(comparison, "runs")).text, ws_text_field(comparison, "seed"),
        ws_count_word(ws_number_field(comparison, "generator")).text);
}

void ws_print_comparison(FILE *out, const json_t *comparison) {
    const json_t *executors = json_object_get(comparison, "executors");
    const json_t *divergence = json_object_get(comparison, "divergence");
    const json_t *thresholds = json_object_get(comparison, "thresholds");
    print_tables(out, comparison);
    char *note = ws_comparison_footnote(comparison);
    ws_print_wrapped(out, 0, note);
    free(note);
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(executors); i++)
        print_executor(out, json_array_get(executors, i));
    if (divergence) fprintf(out, "\n%s\n", order_sentence(divergence));
    if (json_is_object(divergence)) {
        fputc('\n', out);
        print_side_by_side(out, comparison, divergence);
    }
    for (size_t i = 0; i < json_array_size(thresholds); i++) {
        const json_t *threshold = json_array_get(thresholds, i);
        const char *status = ws_text_field(threshold, "status");
        ws_print_styled(out, strcmp(status, "kept") == 0 ? WS_GREEN : WS_RED, "%sThreshold %s\n",
                        i ? "" : "\n", status);
        ws_print_wrapped(out, 2, ws_text_field(threshold, "message"));
    }
}

static void print_escaped(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#@$", *text)) fputc('\\', out);
        fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void print_markdown_table(FILE *out, const json_t *rows) {
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *row = json_array_get(rows, r);
        for (size_t column = 0; column < json_array_size(row); column++) {
            const json_t *cell = json_array_get(row, column);
            const char *emphasis = *ws_text_field(cell, "tone") ? "**" : "";
            char *text = cell_text(cell);
            fprintf(out, "| %s", emphasis);
            print_escaped(out, text);
            fprintf(out, "%s ", emphasis);
            free(text);
        }
        fputs("|\n", out);
        for (size_t column = 0; r == 0 && column <= json_array_size(row); column++)
            fputs(column < json_array_size(row) ? "|---" : "|\n", out);
    }
    fputc('\n', out);
}

static void print_bullet(FILE *out, const char *head, const char *topic, const char *text) {
    fputs("- **", out);
    print_escaped(out, head);
    fprintf(out, "** %s: ", topic);
    print_escaped(out, text);
    fputc('\n', out);
}

void ws_print_comparison_markdown(FILE *out, const json_t *comparison) {
    const json_t *executors = json_object_get(comparison, "executors");
    const json_t *divergence = json_object_get(comparison, "divergence");
    const json_t *thresholds = json_object_get(comparison, "thresholds");
    json_t *tables = ws_comparison_tables(comparison);
    char *note = ws_comparison_footnote(comparison);
    for (size_t t = 0; t < json_array_size(tables); t++)
        print_markdown_table(out, json_object_get(json_array_get(tables, t), "rows"));
    fprintf(out, "%s\n\n", note);
    free(note);
    json_decref(tables);
    for (size_t i = 0; i < json_array_size(executors); i++) {
        const json_t *remarks = json_object_get(json_array_get(executors, i), "remarks");
        for (size_t r = 0; r < json_array_size(remarks); r++)
            print_bullet(out, label_at(comparison, i),
                         ws_text_field(json_array_get(remarks, r), "topic"),
                         ws_text_field(json_array_get(remarks, r), "text"));
    }
    for (size_t i = 0; i < json_array_size(thresholds); i++)
        print_bullet(out, "Threshold", ws_text_field(json_array_get(thresholds, i), "status"),
                     ws_text_field(json_array_get(thresholds, i), "message"));
    if (divergence) fprintf(out, "\n%s\n", order_sentence(divergence));
    if (!json_is_object(divergence)) return;
    /* An indented block, since no text can end one early. */
    ws_buffer block;
    print_side_by_side(ws_buffer_open(&block), comparison, divergence);
    char *text = ws_buffer_close(&block);
    fputc('\n', out);
    for (char *rest = text; rest && *rest;) fprintf(out, "    %s\n", strsep(&rest, "\n"));
    free(text);
}

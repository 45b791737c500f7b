/* The cells of a comparison, worded once for the terminal, Markdown and the page. */
#include "report/comparison.h"

#include "report/summary.h"

#include <math.h>

typedef enum { UNIT_NUMBER, UNIT_SHARE, UNIT_NS, UNIT_BYTES } unit;

static const struct {
    const char *label;
    unit unit;
} forms[WS_METRICS] = {[WS_METRIC_FINDINGS] = {"runs with a finding", UNIT_SHARE},
                       [WS_METRIC_DELAY_MEDIAN] = {"delay in polls, median", UNIT_NUMBER},
                       [WS_METRIC_DELAY_P99] = {"delay in polls, p99", UNIT_NUMBER},
                       [WS_METRIC_DELAY_WORST] = {"delay in polls, worst", UNIT_NUMBER},
                       [WS_METRIC_DELAY_TIME_MEDIAN] = {"delay in time, median", UNIT_NS},
                       [WS_METRIC_DELAY_TIME_P99] = {"delay in time, p99", UNIT_NS},
                       [WS_METRIC_DELAY_TIME_WORST] = {"delay in time, worst", UNIT_NS},
                       [WS_METRIC_WASTED_POLLS] = {"wasted polls", UNIT_NUMBER},
                       [WS_METRIC_SPIN_TIME] = {"time spinning", UNIT_NS},
                       [WS_METRIC_FAIRNESS] = {"fairness (1 is even)", UNIT_NUMBER},
                       [WS_METRIC_CANCEL_TO_DROP] = {"cancel to drop", UNIT_NS},
                       [WS_METRIC_COMPLETION_TIME] = {"completion time", UNIT_NS},
                       [WS_METRIC_PEAK_MEMORY] = {"peak memory", UNIT_BYTES}};

static ws_word number_word(double value, const char *suffix) {
    ws_word word;
    if (value >= 999.5)
        snprintf(word.text, sizeof word.text, "%.40s%s", ws_count_word((uint64_t)round(value)).text,
                 suffix);
    else if (value > 0 && value < 0.01)
        snprintf(word.text, sizeof word.text, "<0.01%s", suffix);
    else
        snprintf(word.text, sizeof word.text, "%.3g%s", value, suffix);
    return word;
}

ws_word ws_metric_word(ws_metric metric, double value) {
    static const char *const suffixes[][4] = {
        [UNIT_NS] = {"ns", "us", "ms", "s"}, [UNIT_BYTES] = {"B", "kB", "MB", "GB"}};
    unit kind = forms[metric].unit;
    if (kind == UNIT_NUMBER || value <= 0) return number_word(fmax(value, 0), "");
    if (kind == UNIT_SHARE) return number_word(100 * value, "%");
    size_t scale = 0;
    for (; value >= 999.5 && scale < 3; scale++) value /= 1000;
    return number_word(value, suffixes[kind][scale]);
}

static double real_field(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

/* As a percentage or a multiple of the first executor's figure. Beside a figure of about 0, the
 * value is the change, and only its margin is added. */
static json_t *change_json(ws_metric metric, double first, double difference, double margin) {
    if (first <= difference / 1000 && isnan(margin)) return json_string("");
    if (first <= difference / 1000)
        return forms[metric].unit == UNIT_SHARE
                   ? json_sprintf("±%.1f", 100 * margin)
                   : json_sprintf("±%s", ws_metric_word(metric, margin).text);
    bool is_multiple = difference >= 9 * first;
    double scale = (is_multiple ? 1 : 100) / first;
    double size = difference * scale + is_multiple;
    ws_word spread = {""};
    if (!isnan(margin))
        snprintf(spread.text, sizeof spread.text, "±%.*f",
                 margin * scale >= 0.05 && margin * scale < 0.95, margin * scale);
    return json_sprintf(is_multiple ? "×%.*f%s" : "%+.*f%%%s", fabs(size) < 0.95, size,
                        spread.text);
}

static json_t *figure_cell(const json_t *standing, ws_metric metric) {
    const json_t *figure =
        json_object_get(json_object_get(standing, "metrics"), ws_metric_names[metric]);
    if (!json_is_object(figure)) return json_pack("{ss}", "text", "-");
    double mean = real_field(figure, "mean");
    double difference = real_field(figure, "difference");
    const json_t *high = json_array_get(json_object_get(figure, "interval"), 1);
    double margin = high ? fmax(json_number_value(high) - difference, 0) : NAN;
    json_t *cell = json_pack("{ss}", "text", ws_metric_word(metric, mean).text);
    if (difference == 0) return cell;
    bool is_better = (difference > 0) == ws_more_is_better(metric);
    bool has_gaps = ws_number_field(standing, "failed") || ws_number_field(standing, "skipped");
    json_object_set_new(cell, "change", change_json(metric, mean - difference, difference, margin));
    if (fabs(difference) > margin && !(is_better && has_gaps))
        json_object_set_new(cell, "tone", json_string(is_better ? "better" : "worse"));
    return cell;
}

static json_t *add_row(json_t *table, const char *label) {
    json_t *row = json_pack("[{ss}]", "text", label);
    json_array_append_new(json_object_get(table, "rows"), row);
    return row;
}

static json_t *add_table(json_t *tables, const char *title, const json_t *executors) {
    json_t *table = json_pack("{ss s[]}", "title", title, "rows");
    json_t *heading = add_row(table, title);
    for (size_t i = 0; i < json_array_size(executors); i++)
        json_array_append_new(
            heading,
            json_pack("{ss}", "text", ws_text_field(json_array_get(executors, i), "label")));
    json_array_append_new(tables, table);
    return table;
}

/* A row of counts that are bad news, if any is above 0. `within` may be NULL. */
static void add_counts(json_t *table, const json_t *executors, const char *label,
                       const char *within, const char *key) {
    json_t *cells = json_array();
    bool any = !within;
    for (size_t i = 0; i < json_array_size(executors); i++) {
        const json_t *executor = json_array_get(executors, i);
        uint64_t count =
            ws_number_field(within ? json_object_get(executor, within) : executor, key);
        any |= count > 0;
        json_array_append_new(cells, json_pack("{ss ss*}", "text", ws_count_word(count).text,
                                               "tone", count ? "worse" : NULL));
    }
    if (any) json_array_extend(add_row(table, label), cells);
    json_decref(cells);
}

static bool was_measured(const json_t *executors, ws_metric metric) {
    const json_t *metrics = json_object_get(json_array_get(executors, 0), "metrics");
    return json_is_object(json_object_get(metrics, ws_metric_names[metric]));
}

static void add_workloads(json_t *table, const json_t *executors, ws_metric metric) {
    const json_t *workloads = json_object_get(json_array_get(executors, 0), "workloads");
    for (size_t group = 0; group < json_array_size(workloads); group++) {
        json_t *row = add_row(table, ws_text_field(json_array_get(workloads, group), "name"));
        for (size_t i = 0; i < json_array_size(executors); i++) {
            const json_t *standing =
                json_array_get(json_object_get(json_array_get(executors, i), "workloads"), group);
            json_array_append_new(
                row, ws_number_field(standing, "finished")
                         ? figure_cell(standing, metric)
                         : json_pack("{ss ss}", "text", "unfinished", "tone", "worse"));
        }
    }
}

json_t *ws_comparison_tables(const json_t *comparison) {
    const json_t *executors = json_object_get(comparison, "executors");
    json_t *tables = json_array();
    json_t *table = add_table(tables, "Runs", executors);
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        add_counts(table, executors, ws_kind_names[kind], "kinds", ws_kind_names[kind]);
    add_counts(table, executors, "ended by a finding", NULL, "failed");
    add_counts(table, executors, "skipped", NULL, "skipped");

    table = add_table(tables, "Mean of a run", executors);
    for (ws_metric metric = 0; metric < WS_METRICS; metric++) {
        if (!was_measured(executors, metric)) continue;
        json_t *row = add_row(table, forms[metric].label);
        for (size_t i = 0; i < json_array_size(executors); i++)
            json_array_append_new(row, figure_cell(json_array_get(executors, i), metric));
    }
    if (json_array_size(json_object_get(json_array_get(executors, 0), "workloads")) > 1)
        add_workloads(add_table(tables, "Worst delay in polls", executors), executors,
                      WS_METRIC_DELAY_WORST);
    return tables;
}

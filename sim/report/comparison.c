#include "report/comparison.h"

#include "report/finding.h"
#include "report/summary.h"

#include <math.h>
#include <stdlib.h>

static json_t *count_json(uint64_t count) {
    return json_integer((json_int_t)count);
}

static json_t *figure_json(const ws_figure *figure, bool is_first) {
    if (!figure->runs) return json_null();
    json_t *json = json_pack("{sf so}", "mean", figure->mean, "runs", count_json(figure->runs));
    if (is_first) return json;
    json_t *interval = isnan(figure->margin)
                           ? json_null()
                           : json_pack("[ff]", figure->difference - figure->margin,
                                       figure->difference + figure->margin);
    json_object_update_new(
        json, json_pack("{sf so}", "difference", figure->difference, "interval", interval));
    return json;
}

static json_t *standing_json(const ws_standing *standing, bool is_first) {
    json_t *metrics = json_object();
    for (ws_metric metric = 0; metric < WS_METRICS; metric++)
        json_object_set_new(metrics, ws_metric_names[metric],
                            figure_json(&standing->figures[metric], is_first));
    return json_pack("{so so so so so}", "finished", count_json(standing->fates[WS_FINISHED]),
                     "failed", count_json(standing->fates[WS_FAILED]), "skipped",
                     count_json(standing->fates[WS_SKIPPED]), "reordered",
                     count_json(standing->reordered), "metrics", metrics);
}

static json_t *histogram_json(const ws_histogram *histogram) {
    json_t *pairs = json_array();
    for (const ws_bucket *b = histogram->buckets; b != histogram->buckets + WS_BUCKETS; b++)
        if (b->count)
            json_array_append_new(pairs,
                                  json_pack("[oo]", count_json(b->largest), count_json(b->count)));
    return pairs;
}

static void describe(json_t *executor, const ws_comparison *c, size_t index,
                     const ws_standing *standings) {
    const ws_trial *trial = &c->trials[index];
    const size_t groups = c->suite->groups.count;
    json_t *kinds = json_object();
    json_t *workloads = json_array();
    for (ws_kind kind = 0; kind < WS_KINDS; kind++)
        if (trial->totals->found[kind])
            json_object_set_new(kinds, ws_kind_names[kind], count_json(trial->totals->found[kind]));
    for (size_t group = 0; group < groups; group++) {
        json_t *workload =
            json_pack("{so}", "name", ws_json_text(c->suite->groups.items[group].name));
        json_object_update_new(workload, standing_json(&standings[group], index == 0));
        json_array_append_new(workloads, workload);
    }
    json_object_update_new(executor,
                           json_pack("{so so so so}", "label", ws_json_text(trial->label),
                                     "remarks", ws_remarks_json(c, index, standings), "polls",
                                     count_json(trial->totals->polls), "kinds", kinds));
    json_object_update_new(executor, standing_json(&standings[groups], index == 0));
    json_object_update_new(executor,
                           json_pack("{so s{so so}}", "workloads", workloads, "delays", "polls",
                                     histogram_json(&trial->totals->delays.polls), "time_ns",
                                     histogram_json(&trial->totals->delays.time_ns)));
}

static json_t *threshold_json(const ws_comparison *c, size_t index, ws_threshold threshold,
                              const ws_standing *standing) {
    const ws_figure *figure = &standing->figures[threshold.metric];
    double first = figure->mean - figure->difference;
    double loss = ws_more_is_better(threshold.metric) ? -figure->difference : figure->difference;
    const char *status = "broken";
    ws_buffer message;
    FILE *out = ws_buffer_open(&message);
    fprintf(out, "%s of %s, at most %g%% worse than %s: ", ws_metric_names[threshold.metric],
            c->trials[index].label, threshold.percent, c->trials[0].label);
    if (standing->let_down) {
        fprintf(out, "it did not finish %s run%s that the first did.",
                ws_count_word(standing->let_down).text, ws_plural(standing->let_down));
    } else if (!figure->runs) {
        status = "inconclusive";
        fputs("no run had anything to measure.", out);
    } else {
        if (loss <= first * threshold.percent / 100 * (1 + 1e-9)) status = "kept";
        fprintf(out, "%s against %s.", ws_metric_word(threshold.metric, figure->mean).text,
                ws_metric_word(threshold.metric, first).text);
    }
    return json_pack("{so ss sf ss so}", "label", ws_json_text(c->trials[index].label), "metric",
                     ws_metric_names[threshold.metric], "percent", threshold.percent, "status",
                     status, "message", ws_json_from_buffer(&message));
}

json_t *ws_comparison_json(const ws_comparison *c, json_t *executors) {
    const size_t groups = c->suite->groups.count;
    ws_standing *standings = ws_contrast(c->trials, c->count, c->suite);
    json_t *thresholds = json_array();
    uint64_t polls = 0;
    for (size_t i = 0; i < c->count; i++) {
        const ws_standing *own = &standings[i * (groups + 1)];
        describe(json_array_get(executors, i), c, i, own);
        polls += c->trials[i].totals->polls;
        for (size_t t = 0; i > 0 && t < c->thresholds.count; t++)
            json_array_append_new(thresholds,
                                  threshold_json(c, i, c->thresholds.items[t], &own[groups]));
    }
    free(standings);
    return json_pack("{so so so si so so}", "runs", count_json(ws_suite_size(c->suite)), "polls",
                     count_json(polls), "seed", ws_json_seed(c->suite->first_seed), "generator",
                     WS_GENERATOR_VERSION, "thresholds", thresholds, "executors", executors);
}

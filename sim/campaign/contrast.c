#include "campaign/contrast.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double values, differences, squares;
} sums;

typedef struct {
    double charged[WS_METRICS]; /* For the run in hand. */
    sums metrics[WS_METRICS];
} tally;

/* A run that ends early must not look cheap, so it costs at least what it did an executor that
 * finished it. If none did, it has no figures. */
static void charge(double *charged, const ws_sample *sample, const ws_sample *finished) {
    for (ws_metric metric = 0; metric < WS_METRICS; metric++)
        charged[metric] = sample->values[metric];
    if (sample->fate == WS_FINISHED) return;
    for (ws_metric metric = WS_METRIC_FINDINGS + 1; metric < WS_METRICS; metric++) {
        double (*worse)(double, double) = ws_more_is_better(metric) ? fmin : fmax;
        charged[metric] = finished ? worse(charged[metric], finished->values[metric]) : NAN;
    }
}

static const ws_sample *first_finished(const ws_trial *trials, size_t count, uint64_t run) {
    for (size_t i = 0; i < count; i++)
        if (trials[i].samples[run].fate == WS_FINISHED) return &trials[i].samples[run];
    return NULL;
}

static void add_run(tally *tallies, size_t count, uint64_t *runs) {
    for (ws_metric metric = 0; metric < WS_METRICS; metric++) {
        double all = 0;
        for (size_t i = 0; i < count; i++) all += tallies[i].charged[metric];
        if (isnan(all)) continue;
        runs[metric]++;
        for (size_t i = 0; i < count; i++) {
            sums *s = &tallies[i].metrics[metric];
            double difference = tallies[i].charged[metric] - tallies[0].charged[metric];
            s->values += tallies[i].charged[metric];
            s->differences += difference;
            s->squares += difference * difference;
        }
    }
}

/* The two-sided 95% point of Student's t. */
static double t_95(uint64_t freedom) {
    static const double few[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    double f = (double)freedom;
    return freedom < WS_COUNT(few) ? few[freedom] : 1.95996 + 2.3723 / f + 3.1 / (f * f);
}

static ws_figure figure_of(const sums *s, uint64_t runs) {
    if (!runs) return (ws_figure){0};
    double n = (double)runs;
    double spread = fmax(s->squares - s->differences * s->differences / n, 0);
    double margin = runs > 1 ? t_95(runs - 1) * sqrt(spread / (n - 1) / n) : NAN;
    return (ws_figure){runs, s->values / n, s->differences / n, margin};
}

/* The mix of groups is fixed, so only the spread within each is chance. */
static void pool_figure(ws_figure *whole, const ws_figure *part) {
    if (!part->runs) return;
    whole->runs += part->runs;
    double share = (double)part->runs / (double)whole->runs;
    whole->mean += share * (part->mean - whole->mean);
    whole->difference += share * (part->difference - whole->difference);
    whole->margin = hypot((1 - share) * whole->margin, share * part->margin);
}

static void pool(ws_standing *whole, const ws_standing *part) {
    for (size_t fate = 0; fate < WS_FATES; fate++) whole->fates[fate] += part->fates[fate];
    whole->let_down += part->let_down;
    whole->reordered += part->reordered;
    for (ws_metric metric = 0; metric < WS_METRICS; metric++)
        pool_figure(&whole->figures[metric], &part->figures[metric]);
}

ws_standing *ws_contrast(const ws_trial *trials, size_t count, const ws_suite *suite) {
    const size_t groups = suite->groups.count;
    ws_standing *standings = ws_alloc(count * (groups + 1), sizeof *standings);
    for (size_t group = 0; group < groups; group++) {
        tally *tallies = ws_alloc(count, sizeof *tallies);
        uint64_t runs[WS_METRICS] = {0};
        for (uint64_t run = group; run < ws_suite_size(suite); run += groups) {
            const ws_sample *first = &trials[0].samples[run];
            const ws_sample *finished = first_finished(trials, count, run);
            for (size_t i = 0; i < count; i++) {
                const ws_sample *sample = &trials[i].samples[run];
                ws_standing *standing = &standings[i * (groups + 1) + group];
                standing->fates[sample->fate]++;
                standing->let_down += first->fate == WS_FINISHED && sample->fate != WS_FINISHED;
                standing->reordered += sample->order != first->order;
                charge(tallies[i].charged, sample, finished);
            }
            add_run(tallies, count, runs);
        }
        for (size_t i = 0; i < count; i++) {
            ws_standing *own = &standings[i * (groups + 1)];
            for (ws_metric metric = 0; metric < WS_METRICS; metric++)
                own[group].figures[metric] = figure_of(&tallies[i].metrics[metric], runs[metric]);
            pool(&own[groups], &own[group]);
        }
        free(tallies);
    }
    return standings;
}

#include "report/merge.h"

#include "core/file.h"
#include "core/hash.h"
#include "core/words.h"
#include "report/baseline.h"
#include "report/finding.h"
#include "report/summary.h"
#include "scenario/pool.h"
#include "scenario/print.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

char *ws_shard_path(const ws_campaign *campaign) {
    return ws_format("%s/shard-%llu-of-%llu.json", campaign->out,
                     (unsigned long long)campaign->workload.shard,
                     (unsigned long long)campaign->workload.shard_count);
}

json_t *ws_shard_json(const ws_campaign *campaign) {
    const ws_workload *workload = &campaign->workload;
    ws_buffer scenarios;
    ws_buffer_open(&scenarios);
    for (size_t i = 0; i < workload->given.count; i++)
        ws_scenario_print(scenarios.stream, &workload->given.items[i].scenario, "", NULL);
    uint64_t scenarios_hash = ws_hash_text(ws_buffer_close(&scenarios), 0);
    free(scenarios.bytes);
    return json_pack("{sI s{sI ss sI sI sI sI sI ss}}", "index", (json_int_t)workload->shard,
                     "settings", "number of shards", (json_int_t)workload->shard_count,
                     "wakesim version", WS_VERSION, "--runs", (json_int_t)workload->runs,
                     "--only or --ignore", (json_int_t)campaign->kinds, "--without",
                     (json_int_t)workload->generator.without, "--max-tasks",
                     (json_int_t)workload->generator.max_tasks, "--run-size",
                     (json_int_t)ws_run_size, "set of scenarios", ws_hex_word(scenarios_hash).text);
}

typedef struct {
    json_t *summary;
    char *path;
    uint64_t index, count, hash;
    uint64_t campaign; /* A hash of what must be the same in all. */
} shard;

typedef WS_LIST(shard) shard_list;

static json_t *settings_of(const json_t *summary) {
    return json_object_get(json_object_get(summary, "shard"), "settings");
}

/* Traces have travelled with the summary. */
static ws_status adopt_findings(const json_t *summary, const char *folder) {
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        ws_cause cause = {0};
        WS_TRY(ws_cause_of_finding(finding, &cause));
        if (!*ws_text_field(finding, "trace")) continue;
        char *trace = ws_format("%s/%s", folder, basename(ws_text_field(finding, "trace")));
        json_object_set_new(finding, "trace", ws_json_text(trace));
        free(trace);
    }
    return WS_OK;
}

static ws_status read_shard(shard *s, const char *folder) {
    static const char *const shared[] = {"build",     "options",  "arguments", "seed",
                                         "generator", "strategy", "engine"};
    WS_TRY(ws_json_load(s->path, &s->summary));
    json_t *settings = settings_of(s->summary);
    s->index = ws_number_field(json_object_get(s->summary, "shard"), "index");
    s->count = ws_number_field(settings, "number of shards");
    if (!s->index || s->index > s->count || s->count > WS_SHARDS_MAX ||
        !json_is_array(json_object_get(s->summary, "findings")) ||
        !json_is_object(json_object_get(s->summary, "chances")) ||
        ws_parse_hex(ws_text_field(s->summary, "hash"), &s->hash) != WS_OK)
        return ws_error(WS_ERR_INPUT, "%s: not the summary of a shard", s->path);
    if (adopt_findings(s->summary, folder) != WS_OK)
        return ws_error(WS_ERR_INPUT, "%s: a finding is damaged: %s", s->path, ws_error_message());
    for (size_t i = 0; i < WS_COUNT(shared); i++) {
        json_t *value = json_object_get(s->summary, shared[i]);
        json_object_set(settings, shared[i], value ? value : json_null());
    }
    char *text = json_dumps(settings, JSON_SORT_KEYS);
    s->campaign = ws_hash_text(text, 0);
    free(text);
    return WS_OK;
}

static int is_shard(const struct dirent *entry) {
    return fnmatch("shard-*-of-*.json", entry->d_name, 0) == 0;
}

static ws_status read_folder(shard_list *shards, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_shard, versionsort);
    /* A machine that never reported leaves no folder, and its shard is named as missing. */
    if (count < 0 && errno != ENOENT)
        return ws_error(WS_ERR_INPUT, "%s: %s", folder, strerror(errno));
    ws_status status = WS_OK;
    for (int i = 0; i < count; i++) {
        WS_PUSH(shards, (shard){.path = ws_format("%s/%s", folder, entries[i]->d_name)});
        if (status == WS_OK) status = read_shard(&shards->items[shards->count - 1], folder);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

/* The campaign that most shards belong to, if there is one (Boyer and Moore's vote). */
static const shard *typical_shard(const shard_list *shards) {
    const shard *leader = shards->items;
    for (size_t i = 1, lead = 1; i < shards->count; i++) {
        if (shards->items[i].campaign == leader->campaign)
            lead++;
        else if (lead)
            lead--;
        else
            leader = &shards->items[i], lead = 1;
    }
    return leader;
}

static const char *difference(const shard *a, const shard *b) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(settings_of(a->summary), name, value) {
        if (!json_equal(value, json_object_get(settings_of(b->summary), name))) return name;
    }
    return "format";
}

static bool are_one_bug(const json_t *a, const json_t *b) {
    for (size_t i = 0; ws_finding_form(a, i); i++) {
        const ws_cause cause = ws_cause_of_sound_finding(ws_finding_form(a, i));
        for (size_t j = 0; ws_finding_form(b, j); j++) {
            const ws_cause other = ws_cause_of_sound_finding(ws_finding_form(b, j));
            if (ws_causes_match(&cause, &other)) return true;
        }
    }
    return false;
}

static bool is_better_example(const json_t *a, const json_t *b) {
    const ws_cause causes[] = {ws_cause_of_sound_finding(a), ws_cause_of_sound_finding(b)};
    if (ws_cause_fingerprint(&causes[0]) != ws_cause_fingerprint(&causes[1]))
        return ws_cause_is_simpler(&causes[0], &causes[1]);
    return strverscmp(ws_text_field(a, "seed"), ws_text_field(b, "seed")) < 0;
}

static void add_number(json_t *to, const json_t *from, const char *key) {
    if (!json_object_get(from, key)) return;
    uint64_t sum = ws_number_field(to, key) + ws_number_field(from, key);
    json_object_set_new(to, key, json_integer((json_int_t)sum));
}

/* Keeps the findings in a campaign's order, with one for each bug. */
static void add_finding(json_t *findings, const json_t *found) {
    const ws_cause cause = ws_cause_of_sound_finding(found);
    json_t *best = json_deep_copy(found);
    for (size_t i = json_array_size(findings); i-- > 0;) {
        json_t *other = json_array_get(findings, i);
        if (ws_cause_of_sound_finding(other).kind != cause.kind || !are_one_bug(found, other))
            continue;
        add_number(other, best, "count");
        json_object_set(best, "count", json_object_get(other, "count"));
        json_t *worse = is_better_example(other, best) ? best : json_incref(other);
        if (worse == best) best = json_incref(other);
        ws_finding_adopt_forms(best, worse);
        json_decref(worse);
        json_array_remove(findings, i);
    }
    size_t at = 0;
    for (; at < json_array_size(findings); at++) {
        const json_t *other = json_array_get(findings, at);
        uint32_t kind = ws_cause_of_sound_finding(other).kind;
        int order = strcmp(ws_text_field(other, "fingerprint"), ws_text_field(best, "fingerprint"));
        if (kind > cause.kind || (kind == cause.kind && order > 0)) break;
    }
    json_array_insert_new(findings, at, best);
}

static void add_shard(json_t *whole, const json_t *part) {
    static const char *const sums[] = {"runs",    "polls", "cut_short", "uncontrolled",
                                       "ignored", "jobs",  "inputs"};
    for (size_t i = 0; i < WS_COUNT(sums); i++) add_number(whole, part, sums[i]);
    for (size_t kind = 0; kind < WS_KINDS; kind++)
        add_number(json_object_get(whole, "chances"), json_object_get(part, "chances"),
                   ws_kind_names[kind]);
    json_t *seconds = json_object_get(part, "seconds");
    if (json_number_value(seconds) > json_number_value(json_object_get(whole, "seconds")))
        json_object_set(whole, "seconds", seconds);
    const json_t *findings = json_object_get(part, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        add_finding(json_object_get(whole, "findings"), json_array_get(findings, i));
}

static json_t *empty_whole(const json_t *typical) {
    static const char *const kept[] = {
        "executor",     "program",  "options",   "build",        "threads",   "seed",    "engine",
        "memory_model", "feedback", "generator", "instrumented", "arguments", "strategy"};
    json_t *whole = json_object();
    for (size_t i = 0; i < WS_COUNT(kept); i++)
        if (json_object_get(typical, kept[i]))
            json_object_set(whole, kept[i], json_object_get(typical, kept[i]));
    json_object_update_new(whole, json_pack("{s{} s[] s[]}", "chances", "untested", "findings"));
    return whole;
}

static void name_missing(FILE *doubts, const shard *const *taken, size_t count) {
    for (size_t first = 1, last = 1; first <= count; first = ++last) {
        if (taken[first]) continue;
        while (last < count && !taken[last + 1]) last++;
        if (first == last)
            fprintf(doubts, "Shard %zu of %zu is missing.\n", first, count);
        else
            fprintf(doubts, "Shards %zu to %zu of %zu are missing.\n", first, last, count);
    }
}

static void add_shards(json_t *whole, const shard_list *shards, const shard *typical,
                       FILE *doubts) {
    const shard **taken = ws_alloc(typical->count + 1, sizeof(const shard *));
    uint64_t hash = 0;
    for (const shard *s = shards->items; s != shards->items + shards->count; s++) {
        if (s->campaign != typical->campaign) {
            fprintf(doubts, "Shard %zu in %s is mismatched, and left out: it has another %s.\n",
                    s->index, s->path, difference(typical, s));
        } else if (taken[s->index]) {
            fprintf(doubts, "Shard %zu is repeated, in %s and %s.\n", s->index,
                    taken[s->index]->path, s->path);
        } else {
            taken[s->index] = s;
            hash += s->hash;
            add_shard(whole, s->summary);
            if (json_is_true(json_object_get(s->summary, "interrupted")))
                fprintf(doubts, "Shard %zu was interrupted.\n", s->index);
            if (*ws_text_field(s->summary, "doubt"))
                fprintf(doubts, "Shard %zu: %s\n", s->index, ws_text_field(s->summary, "doubt"));
        }
    }
    name_missing(doubts, taken, typical->count);
    json_object_update_new(whole, json_pack("{ss sI}", "hash", ws_hex_word(hash).text, "shards",
                                            (json_int_t)typical->count));
    free((void *)taken);
}

static json_t *join(const shard_list *shards) {
    const shard *typical = typical_shard(shards);
    json_t *whole = empty_whole(typical->summary);
    ws_buffer buffer;
    add_shards(whole, shards, typical, ws_buffer_open(&buffer));
    char *doubt = ws_buffer_close(&buffer);
    bool found = json_array_size(json_object_get(whole, "findings")) > 0;
    json_object_set_new(whole, "status", json_string(found ? "findings" : "clean"));
    if (*doubt) {
        doubt[buffer.size - 1] = '\0';
        ws_summary_doubt(whole, doubt);
    }
    const char *kind = NULL;
    json_t *chances = NULL;
    json_object_foreach(json_object_get(whole, "chances"), kind, chances) {
        if (!json_integer_value(chances))
            json_array_append_new(json_object_get(whole, "untested"), json_string(kind));
    }
    free(doubt);
    return whole;
}

ws_status ws_merge(const ws_texts *folders, json_t **summary) {
    shard_list shards = {0};
    ws_status status = WS_OK;
    for (size_t i = 0; i < folders->count && status == WS_OK; i++)
        status = read_folder(&shards, folders->items[i]);
    if (status == WS_OK && shards.count)
        *summary = join(&shards);
    else if (status == WS_OK)
        status = ws_error(WS_ERR_INPUT, "found no shard in %s%s; --shard leaves one in its --out",
                          folders->items[0], folders->count > 1 ? " or the other folders" : "");
    for (size_t i = 0; i < shards.count; i++) {
        json_decref(shards.items[i].summary);
        free(shards.items[i].path);
    }
    free(shards.items);
    return status;
}

#include "report/baseline.h"

#include "core/file.h"
#include "core/words.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

json_t *ws_cause_json(const ws_cause *cause) {
    return json_pack("{ss si}", "site", ws_hex_word(cause->site).text, "situation",
                     (int)cause->situation);
}

ws_status ws_cause_of_finding(const json_t *finding, ws_cause *cause) {
    const char *kind_name = NULL;
    const char *site = NULL;
    json_t *needs = NULL;
    json_int_t situation = 0;
    json_error_t error;
    if (json_unpack_ex((json_t *)finding, &error, 0, "{ss so s{ss sI}}", "kind", &kind_name,
                       "needs", &needs, "cause", "site", &site, "situation", &situation) != 0)
        return ws_error(WS_ERR_INPUT, "%s", error.text);
    if (!json_is_array(needs) || situation < 0 || situation >= WS_SITUATIONS)
        return ws_error(WS_ERR_INPUT, "its 'needs' or its 'situation' is damaged");
    ws_kind kind = WS_KINDS;
    WS_TRY(ws_kind_parse(kind_name, &kind));
    *cause = (ws_cause){.kind = kind, .situation = (uint32_t)situation};
    for (size_t i = 0; i < json_array_size(needs); i++) {
        const char *name = json_string_value(json_array_get(needs, i));
        size_t trait = 0;
        WS_TRY(ws_parse_name("need", name ? name : "", ws_trait_names, WS_TRAITS, &trait));
        cause->traits |= 1U << trait;
    }
    return ws_parse_hex(site, &cause->site);
}

/* A fingerprint alone will do, for an entry that is typed. */
static ws_status check_entry(const json_t *entry) {
    uint64_t fingerprint = 0;
    ws_cause cause = {0};
    if (json_object_get(entry, "cause")) return ws_cause_of_finding(entry, &cause);
    return ws_parse_hex(ws_text_field(entry, "fingerprint"), &fingerprint);
}

static ws_status check_file(const char *path, const json_t *file) {
    const json_t *findings = json_object_get(file, "findings");
    uint64_t version = ws_number_field(file, "baseline");
    if (!version || !json_is_array(findings))
        return ws_error(WS_ERR_INPUT, "%s: not a baseline; --write-baseline makes one", path);
    if (version != WS_BASELINE_VERSION)
        return ws_error(WS_ERR_INPUT, "%s: a baseline of version %s, but this wakesim reads %d",
                        path, ws_count_word(version).text, WS_BASELINE_VERSION);
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (check_entry(json_array_get(findings, i)) != WS_OK)
            return ws_error(WS_ERR_INPUT, "%s: finding %zu: %s", path, i + 1, ws_error_message());
    return WS_OK;
}

ws_status ws_baseline_load(const char *path, json_t **baseline) {
    json_t *file = NULL;
    WS_TRY(ws_json_load(path, &file));
    ws_status status = check_file(path, file);
    if (status == WS_OK) *baseline = json_incref(json_object_get(file, "findings"));
    json_decref(file);
    return status;
}

ws_status ws_baseline_save(const char *path, const json_t *baseline) {
    json_t *file = json_pack("{si sO}", "baseline", WS_BASELINE_VERSION, "findings", baseline);
    ws_status status = ws_json_save(path, file);
    json_decref(file);
    return status;
}

/* A short campaign may meet a known bug by a longer way, which is no news. That a bug now needs
 * less than it did is, or a rare one would excuse every other of its kind. */
static bool covers(const json_t *entry, const ws_cause *cause) {
    uint64_t fingerprint = 0;
    ws_cause known = {0};
    if (ws_cause_of_finding(entry, &known) == WS_OK)
        return ws_causes_match(&known, cause) && !(known.traits & ~cause->traits);
    return ws_parse_hex(ws_text_field(entry, "fingerprint"), &fingerprint) == WS_OK &&
           fingerprint == ws_cause_fingerprint(cause);
}

bool ws_baseline_knows(const json_t *baseline, const ws_cause *cause) {
    for (size_t i = 0; i < json_array_size(baseline); i++)
        if (covers(json_array_get(baseline, i), cause)) return true;
    return false;
}

static bool knows_finding(const json_t *baseline, const json_t *finding) {
    ws_cause cause = {0};
    WS_ASSERT(ws_cause_of_finding(finding, &cause) == WS_OK);
    return ws_baseline_knows(baseline, &cause);
}

void ws_baseline_extend(json_t *baseline, const json_t *summary) {
    static const char *const keys[] = {"kind", "fingerprint", "needs", "cause", "message"};
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (knows_finding(baseline, finding)) continue;
        json_t *entry = json_object();
        for (size_t key = 0; key < WS_COUNT(keys); key++)
            json_object_set(entry, keys[key], json_object_get(finding, keys[key]));
        json_array_append_new(baseline, entry);
    }
}

void ws_baseline_apply(const json_t *baseline, json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    size_t known = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        bool is_known = knows_finding(baseline, json_array_get(findings, i));
        json_object_set_new(json_array_get(findings, i), "known", json_boolean(is_known));
        known += is_known;
    }
    json_object_set_new(summary, "known", json_integer((json_int_t)known));
    if (known && known == json_array_size(findings))
        json_object_set_new(
            summary, "status",
            json_string(*ws_text_field(summary, "doubt") ? "inconclusive" : "known"));
}

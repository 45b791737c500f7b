#include "report/baseline.h"

#include "core/file.h"
#include "core/words.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

json_t *ws_cause_json(const ws_cause *cause) {
    json_t *needs = json_array();
    for (size_t trait = 0; trait < WS_TRAITS; trait++)
        if ((cause->traits >> trait) & 1)
            json_array_append_new(needs, json_string(ws_trait_names[trait]));
    return json_pack("{ss so s{ss si}}", "kind", ws_kind_names[cause->kind], "needs", needs,
                     "cause", "site", ws_hex_word(cause->site).text, "situation",
                     (int)cause->situation);
}

const json_t *ws_finding_form(const json_t *finding, size_t number) {
    return number ? json_array_get(json_object_get(finding, "also"), number - 1) : finding;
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
    for (size_t i = 1; ws_finding_form(finding, i); i++)
        WS_TRY(ws_cause_of_finding(ws_finding_form(finding, i), &(ws_cause){0}));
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

static bool some_form_covers(const json_t *entry, const ws_cause *cause) {
    for (size_t i = 0; ws_finding_form(entry, i); i++)
        if (covers(ws_finding_form(entry, i), cause)) return true;
    return false;
}

static json_t *entry_for(const json_t *baseline, const ws_cause *cause) {
    for (size_t i = 0; i < json_array_size(baseline); i++)
        if (some_form_covers(json_array_get(baseline, i), cause))
            return json_array_get(baseline, i);
    return NULL;
}

bool ws_baseline_may_know(const json_t *baseline, const ws_cause *cause) {
    ws_cause known = {0};
    for (size_t i = 0; i < json_array_size(baseline); i++)
        if (ws_cause_of_finding(json_array_get(baseline, i), &known) == WS_OK &&
            ws_causes_share_a_site(&known, cause))
            return true;
    return entry_for(baseline, cause) != NULL;
}

ws_cause ws_cause_of_sound_finding(const json_t *finding) {
    ws_cause cause = {0};
    WS_ASSERT(ws_cause_of_finding(finding, &cause) == WS_OK);
    return cause;
}

void ws_finding_adopt_forms(json_t *finding, const json_t *other) {
    for (size_t i = 0; ws_finding_form(other, i); i++) {
        const ws_cause cause = ws_cause_of_sound_finding(ws_finding_form(other, i));
        if (some_form_covers(finding, &cause)) continue;
        if (!json_is_array(json_object_get(finding, "also")))
            json_object_set_new(finding, "also", json_array());
        json_array_append_new(json_object_get(finding, "also"), ws_cause_json(&cause));
    }
}

static json_t *entry_for_finding(const json_t *baseline, const json_t *finding) {
    const ws_cause cause = ws_cause_of_sound_finding(finding);
    return entry_for(baseline, &cause);
}

void ws_baseline_extend(json_t *baseline, const json_t *summary) {
    static const char *const keys[] = {"kind", "fingerprint", "needs", "cause", "message"};
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        json_t *entry = entry_for_finding(baseline, finding);
        if (!entry) {
            json_array_append_new(baseline, entry = json_object());
            for (size_t key = 0; key < WS_COUNT(keys); key++)
                json_object_set(entry, keys[key], json_object_get(finding, keys[key]));
        }
        ws_finding_adopt_forms(entry, finding);
    }
}

void ws_baseline_apply(const json_t *baseline, json_t *summary) {
    const json_t *findings = json_object_get(summary, "findings");
    size_t known = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        bool is_known = entry_for_finding(baseline, json_array_get(findings, i)) != NULL;
        json_object_set_new(json_array_get(findings, i), "known", json_boolean(is_known));
        known += is_known;
    }
    json_object_set_new(summary, "known", json_integer((json_int_t)known));
    if (known && known == json_array_size(findings))
        json_object_set_new(
            summary, "status",
            json_string(*ws_text_field(summary, "doubt") ? "inconclusive" : "known"));
}

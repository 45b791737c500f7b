#include "campaign/options.h"

#include "campaign/campaign.h"
#include "campaign/process.h"
#include "core/words.h"
#include "world/world.h"

#include <stdio.h>
#include <string.h>

enum { OPTIONS_MAX = 64, PROBE_RUNS = 4000, PROBE_RUNS_OF_PROGRAM = 20 };

static struct {
    char *name;
    const char *value;
} given[OPTIONS_MAX];
static size_t given_count;

/* Shared with the process that probes the executor. NULL if no option was given. */
static struct {
    uint64_t read; /* A bit for each option given. */
    ws_word asked[OPTIONS_MAX];
    size_t asked_count;
    char refusal[512];
} * use;

ws_status ws_options_set(const ws_target *target) {
    const ws_texts *options = &target->options;
    if (options->count > OPTIONS_MAX)
        return ws_error(WS_ERR_INPUT, "more than the limit of %d options", OPTIONS_MAX);
    if (options->count) use = ws_map(sizeof *use, true);
    for (; given_count < options->count; given_count++) {
        const char *option = options->items[given_count];
        const char *equals = strchr(option, '=');
        if (!equals || equals == option)
            return ws_error(WS_ERR_INPUT, "the option '%s' is not of the form name=value", option);
        given[given_count].name = ws_format("%.*s", (int)(equals - option), option);
        given[given_count].value = equals + 1;
        if (given_count < target->optional_options) use->read |= 1ULL << given_count;
    }
    return WS_OK;
}

static void remember_asked(const char *name) {
    size_t count = use->asked_count;
    for (size_t i = 0; i < count; i++)
        if (strcmp(use->asked[i].text, name) == 0) return;
    if (count >= OPTIONS_MAX) return;
    snprintf(use->asked[count].text, sizeof use->asked[count].text, "%s", name);
    use->asked_count = count + 1;
}

static bool all_are_read(void) {
    return (size_t)__builtin_popcountll(use->read) == given_count;
}

/* The last one given wins. */
const char *ws_option(const char *name, const char *fallback) {
    if (!use) return fallback;
    if (!all_are_read()) remember_asked(name);
    for (size_t i = 0; i < given_count; i++) {
        if (strcmp(given[i].name, name) != 0) continue;
        if (!((use->read >> i) & 1)) use->read |= 1ULL << i;
        fallback = given[i].value;
    }
    return fallback;
}

static _Noreturn void refuse(const char *name) {
    snprintf(use->refusal, sizeof use->refusal, "-o %.80s: %.400s", name, ws_error_message());
    ws_fail("%s", use->refusal);
}

uint64_t ws_option_number(const char *name, uint64_t fallback) {
    const char *value = ws_option(name, NULL);
    if (value && ws_parse_number(value, 0, UINT64_MAX, &fallback) != WS_OK) {
        ws_error(WS_ERR_INPUT, "'%s' is not a whole number", value);
        refuse(name);
    }
    return fallback;
}

size_t ws_option_choice(const char *name, const char *const *values) {
    const char *value = ws_option(name, NULL);
    if (!value) return 0;
    size_t count = 0;
    size_t index = 0;
    while (values[count]) count++;
    if (ws_parse_name("value", value, values, count, &index) != WS_OK) refuse(name);
    return index;
}

ws_status ws_options_refusal(void) {
    return use && *use->refusal ? ws_error(WS_ERR_INPUT, "%s", use->refusal) : WS_OK;
}

static void probe(void *context) {
    (void)context;
    ws_scenario scenario = {0};
    uint64_t runs = ws_loaded_target()->is_program ? PROBE_RUNS_OF_PROGRAM : PROBE_RUNS;
    const char *path = NULL;
    for (uint64_t seed = 1; seed <= runs && !all_are_read() && !*use->refusal; seed++) {
        ws_run(ws_workload_scenario(&(ws_workload){0}, seed, &scenario, &path),
               &(ws_choice_source){WS_CHOICES_ALL, seed, NULL});
    }
}

ws_status ws_options_check_use(void) {
    if (!use || all_are_read()) return WS_OK;
    /* An executor that kills the process is for the campaign to report. */
    if (ws_isolate(probe, NULL) != 0) return WS_OK;
    WS_TRY(ws_options_refusal());
    if (all_are_read()) return WS_OK;
    const char *unread = given[__builtin_ctzll(~use->read)].name;
    const char *asked[OPTIONS_MAX];
    for (size_t i = 0; i < use->asked_count; i++) asked[i] = use->asked[i].text;
    return ws_error(WS_ERR_INPUT, "%s reads no option named '%s'%s", ws_loaded_target()->name,
                    unread, ws_suggest(unread, asked, use->asked_count).text);
}

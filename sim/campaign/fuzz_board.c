#include "campaign/fuzz_board.h"

#include "campaign/target.h"
#include "core/hash.h"
#include "world/module.h"

#include <string.h>

void ws_fuzz_decode(ws_fuzz_case *decoded, const uint8_t *bytes, size_t size,
                    const ws_generator_settings *settings) {
    ws_input input;
    ws_input_read(&input, bytes, size);
    ws_input_decode(&input, settings, &decoded->run.scenario, &decoded->run.schedule);
    decoded->seeded_kinds = input.seeded_kinds;
    decoded->seed = input.seed;
    if (!ws_loaded_target()->is_program) return;
    /* A program has no scenario, so that all of its input goes to the schedule. */
    ws_scenario_clear(&decoded->run.scenario);
    ws_scenario_must_link(&decoded->run.scenario);
    decoded->seed = ws_hash(bytes, size, 0);
}

ws_choice_source ws_fuzz_choices(const ws_fuzz_case *decoded, uint32_t attempt) {
    return (ws_choice_source){attempt ? WS_CHOICES_ALL : decoded->seeded_kinds,
                              decoded->seed + ((uint64_t)attempt << 32), &decoded->run.schedule};
}

bool ws_fuzz_has_coverage(void) {
    static const char hook[] = "__sanitizer_cov_";
    for (size_t i = 0; i < ws_modules.count; i++) {
        const ws_module *module = &ws_modules.items[i];
        if (memmem(ws_module_table(module, DT_STRTAB), ws_module_tag(module, DT_STRSZ)->d_un.d_val,
                   hook, strlen(hook)))
            return true;
    }
    return false;
}

static ws_fuzz_cause *explanation(ws_fuzz_board *board, const ws_cause *failure) {
    for (uint32_t i = 0, count = board->cause_count; i < count; i++)
        if (!board->causes[i].retired && ws_cause_explains(&board->causes[i].cause, failure))
            return &board->causes[i];
    return NULL;
}

bool ws_fuzz_count_known(ws_fuzz_board *board, const ws_diagnosis *diagnosis) {
    ws_fuzz_cause *known[WS_KINDS];
    size_t count = 0;
    for (uint32_t kinds = diagnosis->outcome.kinds & board->kinds; kinds; kinds &= kinds - 1) {
        known[count] = explanation(board, &diagnosis->causes[__builtin_ctz(kinds)]);
        if (!known[count++]) return false;
    }
    while (count) known[--count]->hits++;
    return true;
}

static bool are_equal(const ws_cause *a, const ws_cause *b) {
    return a->kind == b->kind && a->traits == b->traits && a->situation == b->situation &&
           a->site == b->site;
}

bool ws_fuzz_publish(ws_fuzz_board *board, const ws_bug_list *bugs) {
    bool current[WS_FUZZ_CAUSES_MAX] = {0};
    for (size_t known = 0; known < bugs->known.count; known++) {
        const ws_cause *cause = &bugs->known.items[known].cause;
        uint32_t at = 0;
        while (at < board->cause_count && !are_equal(&board->causes[at].cause, cause)) at++;
        if (at == WS_FUZZ_CAUSES_MAX) return false;
        if (at == board->cause_count) {
            board->causes[at].cause = *cause;
            board->cause_count++;
        }
        current[at] = true;
    }
    for (uint32_t i = 0; i < board->cause_count; i++) board->causes[i].retired = !current[i];
    return true;
}

void ws_fuzz_blame_death(ws_fuzz_board *board, ws_fuzz_slot *slot) {
    uint32_t at = board->fatal_count++ % WS_FUZZ_FATAL_MAX;
    board->fatal[at] = ws_hash(slot->run.bytes, slot->run.size, 0);
    slot->failure = (ws_diagnosis){0};
    ws_diagnose_as(&slot->failure, WS_CRASH, WS_SITE_OF_DEATH);
    ws_totals_count(&slot->totals, &slot->failure.outcome, board->kinds);
    slot->running = slot->unreported = false;
    slot->holds_failure = true;
}

bool ws_fuzz_is_fatal(const ws_fuzz_board *board, const uint8_t *bytes, size_t size) {
    uint32_t count = board->fatal_count;
    uint64_t hash = count ? ws_hash(bytes, size, 0) : 0;
    for (uint32_t i = 0; i < WS_MIN(count, WS_FUZZ_FATAL_MAX); i++)
        if (board->fatal[i] == hash) return true;
    return false;
}

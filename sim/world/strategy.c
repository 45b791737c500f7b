#include "world/strategy.h"

#include "core/words.h"
#include "world/image.h"
#include "world/world.h"

static const ws_thread_strategy *const portfolio[] = {&ws_uniform, &ws_rare, &ws_pct,
                                                      &ws_pos,     &ws_surw, &ws_lockstep};
static const ws_thread_strategy *selected;
uint64_t ws_dice;
const ws_thread_strategy *ws_current_strategy = &ws_uniform;

ws_status ws_strategy_select(const char *name) {
    const char *names[WS_COUNT(portfolio) + 1] = {"portfolio"};
    for (size_t i = 0; i < WS_COUNT(portfolio); i++) names[i + 1] = portfolio[i]->name;
    size_t index = 0;
    WS_TRY(ws_parse_name("strategy", name, names, WS_COUNT(names), &index));
    selected = index ? portfolio[index - 1] : NULL;
    return WS_OK;
}

static const ws_thread_strategy *draw(ws_random *random) {
    static const ws_thread_strategy *const shares[] = {
        &ws_uniform, &ws_uniform, &ws_rare, &ws_rare, &ws_rare, &ws_rare, &ws_pct,     &ws_pct,
        &ws_pct,     &ws_pct,     &ws_pos,  &ws_pos,  &ws_surw, &ws_surw, &ws_lockstep};
    return shares[ws_random_below(random, WS_COUNT(shares))];
}

static uint32_t mostly_fine(ws_random *random, uint32_t options) {
    (void)options;
    return !ws_random_one_in(random, 4);
}

void ws_strategy_begin(void) {
    /* Where every race is reported, preempting a plain access can show nothing more. */
    const ws_image_facts *image = ws_image();
    if (image->instrumented_accesses && (ws_world.ignore_races || image->hidden_synchronisation))
        ws_scheduler.steps_at_accesses = ws_choose(WS_CHOICE_GRAIN, 2, mostly_fine);

    ws_scheduler.coarse = !image->instrumented_atomics || image->hidden_synchronisation;

    ws_current_strategy = &ws_uniform;
    if (!ws_choice_is_seeded(WS_CHOICE_THREAD)) return;
    ws_dice = ws_random_next(&ws_choices.random);
    ws_current_strategy = selected ? selected : draw(&ws_choices.random);
    if (ws_current_strategy->begin) ws_current_strategy->begin();
    ws_strategy_admit(ws_self);
}

void ws_strategy_admit(const ws_thread *thread) {
    if (ws_current_strategy->admit) ws_current_strategy->admit(thread);
}

void ws_strategy_demote(const ws_thread *thread) {
    if (ws_current_strategy->demote) ws_current_strategy->demote(thread);
}

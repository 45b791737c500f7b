#include "scenario/edit.h"

#include <stdlib.h>

/* Marks what goes with the statements in the range, and gives the actors that stay their numbers.
 */
static void mark_cut(const ws_scenario *from, uint32_t first, uint32_t end, bool *gone,
                     uint32_t *actor_numbers) {
    const ws_statement *statements = from->statements.items;
    for (uint32_t actor = 0, kept = 0; actor < from->actors.count; actor++) {
        const ws_actor *script = &from->actors.items[actor];
        bool cut = script->header >= first && script->header < end;
        actor_numbers[actor] = cut ? WS_NONE : kept++;
        for (uint32_t i = script->header; cut && i < script->end; i++) gone[i] = true;
    }
    for (uint32_t i = 0; i < from->statements.count; i++) {
        const ws_statement *statement = &statements[i];
        if (statement->op == WS_OP_END) {
            gone[i] = gone[statement->link];
            continue;
        }
        gone[i] |=
            (i >= first && i < end) || (ws_op_forms[statement->op].name_space == WS_NAME_ACTOR &&
                                        actor_numbers[statement->name] == WS_NONE);
        if (gone[i] && statement->op == WS_OP_ON_DROP)
            for (uint32_t inner = i; inner < statement->link; inner++) gone[inner] = true;
    }
}

void ws_scenario_cut(ws_scenario *to, const ws_scenario *from, uint32_t first, uint32_t end) {
    bool *gone = ws_alloc(from->statements.count, sizeof *gone);
    uint32_t *actor_numbers = ws_alloc(from->actors.count, sizeof *actor_numbers);
    mark_cut(from, first, end, gone, actor_numbers);
    ws_scenario_clear(to);
    bool select_is_open = false;
    for (uint32_t i = 0; i < from->statements.count; i++) {
        ws_statement statement = from->statements.items[i];
        select_is_open &= statement.op == WS_OP_OR;
        if (gone[i]) continue;
        if (statement.op == WS_OP_OR && !select_is_open) statement.op = WS_OP_SELECT;
        select_is_open |= statement.op == WS_OP_SELECT;
        if (ws_op_forms[statement.op].name_space == WS_NAME_ACTOR)
            statement.name = actor_numbers[statement.name];
        WS_PUSH(&to->statements, statement);
    }
    for (size_t space = 0; space < WS_NAME_SPACES; space++)
        for (size_t i = 0; i < from->names[space].count; i++)
            if (space != WS_NAME_ACTOR || actor_numbers[i] != WS_NONE)
                WS_PUSH(&to->names[space], ws_copy_text(from->names[space].items[i]));
    free(actor_numbers);
    free(gone);
    ws_scenario_must_link(to);
}

static void renumber_space(ws_scenario *scenario, ws_name_space space) {
    ws_name_list *old_names = &scenario->names[space];
    ws_name_list names = {0};
    uint32_t *places = ws_alloc(scenario->name_count[space], sizeof *places); /* From 1. */
    uint32_t count = 0;
    for (size_t i = 0; i < scenario->statements.count; i++) {
        ws_statement *statement = &scenario->statements.items[i];
        if (ws_op_forms[statement->op].name_space != space) continue;
        if (!places[statement->name]) {
            places[statement->name] = ++count;
            if (old_names->count) WS_PUSH(&names, ws_copy_text(old_names->items[statement->name]));
        }
        statement->name = places[statement->name] - 1;
    }
    free(places);
    ws_name_list_free(old_names);
    *old_names = names;
    scenario->name_count[space] = count;
}

void ws_scenario_renumber(ws_scenario *scenario) {
    for (ws_name_space space = WS_NAME_EVENT; space < WS_NAME_SPACES; space++)
        renumber_space(scenario, space);
}

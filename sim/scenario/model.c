#include "scenario/model.h"

#include "core/words.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TASK = WS_IN_TASK,
    WAITERS = WS_IN_TASK | WS_IN_OUTSIDE,
    ANYWHERE = WS_IN_TASK | WS_IN_OUTSIDE | WS_IN_DESTRUCTOR,
};

const ws_op_form ws_op_forms[WS_OPS] = {
    [WS_OP_TASK] = {"task", WS_NAME_ACTOR, WS_AMOUNT_NONE, 0, false},
    [WS_OP_ROOT] = {"root", WS_NAME_ACTOR, WS_AMOUNT_NONE, 0, false},
    [WS_OP_OUTSIDE] = {"outside", WS_NAME_ACTOR, WS_AMOUNT_NONE, 0, false},
    [WS_OP_YIELD] = {"yield", WS_NAME_NONE, WS_AMOUNT_COUNT, TASK, false},
    [WS_OP_YIELD_UNTIL] = {"yield", WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, true},
    [WS_OP_RESPAWN] = {"respawn", WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, true},
    [WS_OP_PINGPONG] = {"pingpong", WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, true},
    [WS_OP_WAIT] = {"wait", WS_NAME_EVENT, WS_AMOUNT_NONE, WAITERS, false},
    [WS_OP_SELECT] = {"select", WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_OR] = {NULL, WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_FIRE] = {"fire", WS_NAME_EVENT, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_JOIN] = {"join", WS_NAME_ACTOR, WS_AMOUNT_NONE, WAITERS, false},
    [WS_OP_NEVER] = {"never", WS_NAME_NONE, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_SPAWN] = {"spawn", WS_NAME_ACTOR, WS_AMOUNT_COUNT, ANYWHERE, false},
    [WS_OP_CANCEL] = {"cancel", WS_NAME_ACTOR, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_DETACH] = {"detach", WS_NAME_ACTOR, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_SHUTDOWN] = {"shutdown", WS_NAME_NONE, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_DESTROY] = {"destroy", WS_NAME_NONE, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_SLEEP] = {"sleep", WS_NAME_NONE, WS_AMOUNT_DURATION, WAITERS, false},
    [WS_OP_TIMEOUT] = {"timeout", WS_NAME_ACTOR, WS_AMOUNT_DURATION, TASK, false},
    [WS_OP_BLOCKING] = {"blocking", WS_NAME_NONE, WS_AMOUNT_DURATION, TASK, false},
    [WS_OP_KEEP_WAKER] = {"keep-waker", WS_NAME_NONE, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_WAKE] = {"wake", WS_NAME_ACTOR, WS_AMOUNT_COUNT, ANYWHERE, false},
    [WS_OP_WAKE_ONCE] = {"wake-once", WS_NAME_ACTOR, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_DROP_WAKER] = {"drop-waker", WS_NAME_ACTOR, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_HOLD] = {"hold", WS_NAME_GUARD, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_ON_DROP] = {"on-drop", WS_NAME_NONE, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_PENDING] = {"pending", WS_NAME_NONE, WS_AMOUNT_COUNT, TASK, false},
    [WS_OP_PENDING_UNTIL] = {"pending", WS_NAME_EVENT, WS_AMOUNT_NONE, TASK, true},
    [WS_OP_COMPUTE] = {"compute", WS_NAME_NONE, WS_AMOUNT_DURATION, TASK, false},
    [WS_OP_BLOCK] = {"block", WS_NAME_NONE, WS_AMOUNT_DURATION, TASK, false},
    [WS_OP_LOCK] = {"lock", WS_NAME_LOCK, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_UNLOCK] = {"unlock", WS_NAME_LOCK, WS_AMOUNT_NONE, TASK, false},
    [WS_OP_SAY] = {"say", WS_NAME_TEXT, WS_AMOUNT_NONE, ANYWHERE, false},
    [WS_OP_REPEAT] = {"repeat", WS_NAME_NONE, WS_AMOUNT_COUNT, ANYWHERE, false},
    [WS_OP_END] = {NULL, WS_NAME_NONE, WS_AMOUNT_NONE, ANYWHERE, false},
};

ws_status ws_op_parse(const char *keyword, uint32_t *op) {
    const char *keywords[WS_OPS];
    for (size_t i = 0; i < WS_OPS; i++) keywords[i] = ws_op_forms[i].keyword;
    size_t index = 0;
    WS_TRY(ws_parse_name("statement", keyword, keywords, WS_OPS, &index));
    *op = (uint32_t)index;
    return WS_OK;
}

static ws_status find_actors(ws_scenario *scenario, uint32_t *at) {
    scenario->actors.count = 0;
    scenario->root = WS_NONE;
    uint32_t count = (uint32_t)scenario->statements.count;
    for (*at = 0; *at < count; ++*at) {
        ws_statement *statement = &scenario->statements.items[*at];
        if (!ws_op_starts_actor(statement->op)) {
            if (*at) continue;
            return ws_error(WS_ERR_INPUT, "a statement must follow 'task', 'root' or 'outside'");
        }
        statement->name = (uint32_t)scenario->actors.count;
        if (statement->name) scenario->actors.items[statement->name - 1].end = *at;
        if (statement->op == WS_OP_ROOT) {
            if (scenario->root != WS_NONE)
                return ws_error(WS_ERR_INPUT, "a scenario can have only one root");
            scenario->root = statement->name;
        }
        WS_PUSH(&scenario->actors,
                (ws_actor){.header = *at, .end = count, .op = (uint8_t)statement->op});
    }
    return WS_OK;
}

static ws_status link_target(ws_scenario *scenario, const ws_statement *statement) {
    if (statement->name >= scenario->actors.count)
        return ws_error(WS_ERR_INPUT, "there is no such task");
    ws_actor *target = &scenario->actors.items[statement->name];
    if (target->op == WS_OP_OUTSIDE || (target->op == WS_OP_ROOT && statement->op == WS_OP_SPAWN)) {
        ws_name_scratch scratch;
        return ws_error(WS_ERR_INPUT, "'%s' needs a task, and '%s' is %s",
                        ws_op_forms[statement->op].keyword,
                        ws_scenario_name(scenario, WS_NAME_ACTOR, statement->name, &scratch),
                        target->op == WS_OP_ROOT ? "the root" : "an outside actor");
    }
    target->spawned |= statement->op == WS_OP_SPAWN;
    target->cancelled |= statement->op == WS_OP_CANCEL || statement->op == WS_OP_TIMEOUT;
    return WS_OK;
}

static ws_status link_actor(ws_scenario *scenario, const ws_actor *actor, uint32_t *at) {
    ws_statement *statements = scenario->statements.items;
    uint32_t open[WS_NESTING_MAX];
    uint32_t depth = 0;
    uint8_t place = actor->op == WS_OP_OUTSIDE ? WS_IN_OUTSIDE : WS_IN_TASK;
    for (*at = actor->header + 1; *at < actor->end; ++*at) {
        ws_statement *statement = &statements[*at];
        const ws_op_form *form = &ws_op_forms[statement->op];
        if (statement->op == WS_OP_OR && statement[-1].op != WS_OP_SELECT &&
            statement[-1].op != WS_OP_OR)
            return ws_error(WS_ERR_INPUT, "this event belongs to no 'select'");
        if (!(form->places & place))
            return ws_error(WS_ERR_INPUT, "'%s' cannot be used in %s", form->keyword,
                            place == WS_IN_OUTSIDE ? "an outside actor" : "'on-drop'");

        if (form->name_space == WS_NAME_ACTOR) {
            WS_TRY(link_target(scenario, statement));
        } else if (form->name_space != WS_NAME_NONE) {
            uint32_t *count = &scenario->name_count[form->name_space];
            *count = WS_MAX(*count, statement->name + 1);
        } else if (ws_op_opens_block(statement->op)) {
            if (depth == WS_NESTING_MAX)
                return ws_error(WS_ERR_INPUT, "blocks nest deeper than the limit of %d",
                                WS_NESTING_MAX);
            open[depth++] = *at;
            if (statement->op == WS_OP_ON_DROP) place = WS_IN_DESTRUCTOR;
        } else if (statement->op == WS_OP_END) {
            if (depth == 0) return ws_error(WS_ERR_INPUT, "this '}' closes nothing");
            statement->link = open[--depth];
            statements[statement->link].link = *at;
            if (statements[statement->link].op == WS_OP_ON_DROP) place = WS_IN_TASK;
        }
    }
    if (depth == 0) return WS_OK;
    *at = open[depth - 1];
    return ws_error(WS_ERR_INPUT, "this '{' is never closed");
}

ws_status ws_scenario_link(ws_scenario *scenario, uint32_t *culprit) {
    WS_RESERVE(&scenario->statements, scenario->statements.count + 1);
    scenario->statements.items[scenario->statements.count] = (ws_statement){.op = WS_OP_TASK};
    for (size_t space = 0; space < WS_NAME_SPACES; space++) scenario->name_count[space] = 0;
    WS_TRY(find_actors(scenario, culprit));
    scenario->name_count[WS_NAME_ACTOR] = (uint32_t)scenario->actors.count;
    for (size_t i = 0; i < scenario->actors.count; i++)
        WS_TRY(link_actor(scenario, &scenario->actors.items[i], culprit));
    return WS_OK;
}

void ws_scenario_must_link(ws_scenario *scenario) {
    uint32_t culprit = 0;
    if (ws_scenario_link(scenario, &culprit) != WS_OK)
        ws_die("statement %u of a built scenario: %s", culprit, ws_error_message());
}

const char *ws_scenario_name(const ws_scenario *scenario, ws_name_space space, uint32_t name,
                             ws_name_scratch *scratch) {
    static const char *const prefixes[WS_NAME_SPACES] = {"t", "e", "guard", "lock", "text"};
    if (name < scenario->names[space].count) return scenario->names[space].items[name];
    if (space == WS_NAME_ACTOR && name < 26)
        snprintf(scratch->text, sizeof scratch->text, "%c", 'a' + (int)name);
    else
        snprintf(scratch->text, sizeof scratch->text, "%s%u", prefixes[space], name + 1);
    return scratch->text;
}

uint32_t ws_scenario_task_count(const ws_scenario *scenario) {
    uint32_t count = 0;
    for (size_t i = 0; i < scenario->actors.count; i++)
        count += scenario->actors.items[i].op != WS_OP_OUTSIDE;
    return count;
}

uint32_t ws_scenario_statement_count(const ws_scenario *scenario) {
    uint32_t count = 0;
    for (size_t i = 0; i < scenario->statements.count; i++) {
        uint32_t op = scenario->statements.items[i].op;
        count += !ws_op_starts_actor(op) && ws_op_forms[op].keyword;
    }
    return count;
}

void ws_scenario_copy(ws_scenario *to, const ws_scenario *from) {
    ws_scenario_clear(to);
    for (size_t i = 0; i < from->statements.count; i++)
        WS_PUSH(&to->statements, from->statements.items[i]);
    for (size_t space = 0; space < WS_NAME_SPACES; space++)
        for (size_t i = 0; i < from->names[space].count; i++)
            WS_PUSH(&to->names[space], ws_copy_text(from->names[space].items[i]));
    ws_scenario_must_link(to);
}

void ws_scenario_clear(ws_scenario *scenario) {
    scenario->statements.count = 0;
    scenario->actors.count = 0;
    for (size_t space = 0; space < WS_NAME_SPACES; space++)
        if (scenario->names[space].items) ws_name_list_free(&scenario->names[space]);
}

void ws_name_list_free(ws_name_list *names) {
    for (size_t i = 0; i < names->count; i++) free(names->items[i]);
    free((void *)names->items);
    *names = (ws_name_list){0};
}

void ws_scenario_free(ws_scenario *scenario) {
    ws_scenario_clear(scenario);
    free(scenario->statements.items);
    free(scenario->actors.items);
    *scenario = (ws_scenario){0};
}

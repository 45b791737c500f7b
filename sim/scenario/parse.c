#include "scenario/parse.h"

#include "core/file.h"
#include "core/words.h"
#include "scenario/token.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *text;
    uint32_t number;
    uint32_t actor; /* For an actor's name: its place in the file, once it is declared. */
} name_entry;

typedef struct {
    ws_scenario *scenario;
    ws_tokens tokens;
    void *name_trees[WS_NAME_SPACES];
    /* Actors may be named before they are declared, so statements refer to these at first. */
    WS_LIST(name_entry *) mentions;
    ws_name_list mentioned_texts;
    uint32_t line; /* For the message. */
} parser;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const name_entry *)a)->text, ((const name_entry *)b)->text);
}

static name_entry *intern(parser *p, ws_name_space space, const char *text) {
    name_entry **found = tfind(&(name_entry){.text = text}, &p->name_trees[space], compare_names);
    if (found) return *found;
    ws_name_list *texts = space == WS_NAME_ACTOR ? &p->mentioned_texts : &p->scenario->names[space];
    WS_PUSH(texts, ws_copy_text(text));
    name_entry *entry = ws_alloc(1, sizeof *entry);
    *entry = (name_entry){texts->items[texts->count - 1], (uint32_t)texts->count - 1, WS_NONE};
    if (!tsearch(entry, &p->name_trees[space], compare_names)) ws_die("out of memory");
    if (space == WS_NAME_ACTOR) WS_PUSH(&p->mentions, entry);
    return entry;
}

static ws_status advance(parser *p) {
    ws_status status = ws_tokens_advance(&p->tokens);
    p->line = p->tokens.line;
    return status;
}

static bool at_word(const parser *p, const char *word) {
    return p->tokens.kind == WS_TOKEN_WORD && (!word || !strcasecmp(p->tokens.text.items, word));
}

static ws_status add(parser *p, ws_statement statement) {
    if (p->scenario->statements.count == WS_STATEMENTS_MAX)
        return ws_error(WS_ERR_INPUT, "more than the limit of %s statements",
                        ws_count_word(WS_STATEMENTS_MAX).text);
    WS_PUSH(&p->scenario->statements, statement);
    return WS_OK;
}

static ws_status parse_op(parser *p, uint32_t *op) {
    if (!at_word(p, NULL))
        return ws_error(WS_ERR_INPUT, "expected a statement%s",
                        p->tokens.kind == WS_TOKEN_STRING ? ", such as 'say', before the text"
                                                          : "");
    WS_TRY(ws_op_parse(p->tokens.text.items, op));
    WS_TRY(advance(p));
    const char *keyword = ws_op_forms[*op].keyword;
    if (!at_word(p, "until"))
        return ws_op_forms[*op].until ? ws_error(WS_ERR_INPUT, "'%s' needs 'until EVENT'", keyword)
                                      : WS_OK;
    for (uint32_t other = 0; other < WS_OPS; other++) {
        if (!ws_op_forms[other].until || strcmp(ws_op_forms[other].keyword, keyword) != 0) continue;
        *op = other;
        return advance(p);
    }
    return WS_OK;
}

static ws_status parse_name(parser *p, ws_statement *statement) {
    static const char *const wanted[WS_NAME_SPACES] = {"a task's name", "an event's name",
                                                       "a guard's name", "a lock's name",
                                                       "a text in double quotes"};
    const ws_op_form *form = &ws_op_forms[statement->op];
    if (p->tokens.kind != (form->name_space == WS_NAME_TEXT ? WS_TOKEN_STRING : WS_TOKEN_WORD))
        return ws_error(WS_ERR_INPUT, "'%s' needs %s", form->keyword,
                        statement->op == WS_OP_OUTSIDE ? "a name" : wanted[form->name_space]);
    name_entry *entry = intern(p, form->name_space, p->tokens.text.items);
    statement->name = entry->number;
    if (ws_op_starts_actor(statement->op)) {
        if (entry->actor != WS_NONE)
            return ws_error(WS_ERR_INPUT, "'%.80s' is declared twice", entry->text);
        ws_name_list *actors = &p->scenario->names[WS_NAME_ACTOR];
        entry->actor = (uint32_t)actors->count;
        WS_PUSH(actors, ws_copy_text(entry->text));
    }
    return advance(p);
}

static ws_status parse_count(parser *p, ws_statement *statement) {
    bool repeats = statement->op == WS_OP_REPEAT;
    statement->amount = 1;
    if (!at_word(p, NULL))
        return repeats ? ws_error(WS_ERR_INPUT, "'repeat' needs a count or 'forever'") : WS_OK;
    const char *text = p->tokens.text.items;
    const char *other = repeats ? "forever" : "until";
    if (repeats && at_word(p, other))
        statement->amount = WS_FOREVER;
    else if (ws_parse_number(text, 0, WS_AMOUNT_MAX, &statement->amount) != WS_OK)
        return ws_error(WS_ERR_INPUT, "%s%s", ws_error_message(), ws_suggest(text, &other, 1).text);
    return advance(p);
}

static ws_status parse_operands(parser *p, ws_statement *statement) {
    const ws_op_form *form = &ws_op_forms[statement->op];
    if (form->amount_kind == WS_AMOUNT_DURATION) {
        if (!at_word(p, NULL))
            return ws_error(WS_ERR_INPUT, "'%s' needs a duration, such as 5ms", form->keyword);
        WS_TRY(ws_parse_duration(p->tokens.text.items, &statement->amount));
        WS_TRY(advance(p));
    }
    if (form->name_space != WS_NAME_NONE) WS_TRY(parse_name(p, statement));
    return form->amount_kind == WS_AMOUNT_COUNT ? parse_count(p, statement) : WS_OK;
}

/* Sets `*bare_on_drop` where one statement follows in place of a block. */
static ws_status parse_statement(parser *p, bool *bare_on_drop) {
    ws_statement statement = {.line = p->line};
    WS_TRY(parse_op(p, &statement.op));
    WS_TRY(parse_operands(p, &statement));
    WS_TRY(add(p, statement));
    while (statement.op == WS_OP_SELECT && at_word(p, NULL)) {
        ws_statement further = {.op = WS_OP_OR, .line = statement.line};
        WS_TRY(parse_name(p, &further));
        WS_TRY(add(p, further));
    }
    const char *keyword = ws_op_forms[statement.op].keyword;
    if (ws_op_opens_block(statement.op)) {
        *bare_on_drop = statement.op == WS_OP_ON_DROP && at_word(p, NULL);
        if (*bare_on_drop) return WS_OK;
        while (p->tokens.kind == WS_TOKEN_BREAK) WS_TRY(advance(p));
        if (p->tokens.kind == WS_TOKEN_OPEN) return advance(p);
        p->line = statement.line;
        return ws_error(WS_ERR_INPUT, "'%s' needs a block in '{' and '}'", keyword);
    }
    if (p->tokens.kind > WS_TOKEN_OPEN) return WS_OK;
    return ws_error(WS_ERR_INPUT, "unexpected '%.80s' after '%s'; put ';' between statements",
                    p->tokens.text.items, keyword);
}

static ws_status parse_statements(parser *p) {
    size_t depth = 0;
    size_t bare_depth = 0; /* Of the `on-drop` that closes after one statement, or 0. */
    WS_TRY(advance(p));
    while (p->tokens.kind != WS_TOKEN_END) {
        bool bare_on_drop = false;
        if (p->tokens.kind == WS_TOKEN_BREAK) {
            WS_TRY(advance(p));
        } else if (p->tokens.kind == WS_TOKEN_CLOSE) {
            WS_TRY(add(p, (ws_statement){.op = WS_OP_END, .line = p->line}));
            depth -= depth > 0;
            WS_TRY(advance(p));
        } else {
            WS_TRY(parse_statement(p, &bare_on_drop));
            const ws_statement *last = p->scenario->statements.items;
            depth += ws_op_opens_block(last[p->scenario->statements.count - 1].op);
        }
        if (bare_on_drop) {
            bare_depth = depth;
        } else if (bare_depth && depth == bare_depth) {
            WS_TRY(add(p, (ws_statement){.op = WS_OP_END, .line = p->line}));
            depth--;
            bare_depth = 0;
        }
    }
    return WS_OK;
}

static ws_status resolve_and_link(parser *p) {
    ws_scenario *scenario = p->scenario;
    const ws_name_list *actors = &scenario->names[WS_NAME_ACTOR];
    for (size_t i = 0; i < scenario->statements.count; i++) {
        ws_statement *statement = &scenario->statements.items[i];
        if (ws_op_forms[statement->op].name_space != WS_NAME_ACTOR) continue;
        const name_entry *entry = p->mentions.items[statement->name];
        statement->name = entry->actor;
        p->line = statement->line;
        if (entry->actor == WS_NONE)
            return ws_error(
                WS_ERR_INPUT, "there is no task named '%.80s'%s", entry->text,
                ws_suggest(entry->text, (const char *const *)actors->items, actors->count).text);
    }
    uint32_t culprit = 0;
    ws_status status = ws_scenario_link(scenario, &culprit);
    if (status != WS_OK) p->line = scenario->statements.items[culprit].line;
    return status;
}

ws_status ws_scenario_parse(ws_scenario *scenario, const char *text, size_t size,
                            const char *origin, uint32_t first_line) {
    ws_scenario_clear(scenario);
    ws_status status = ws_text_begin(&text, &size);
    parser p = {.scenario = scenario,
                .tokens = {.next = text, .end = text + size, .next_line = first_line},
                .line = first_line};
    if (status == WS_OK) status = parse_statements(&p);
    if (status == WS_OK) status = resolve_and_link(&p);
    for (size_t space = 0; space < WS_NAME_SPACES; space++) tdestroy(p.name_trees[space], free);
    ws_name_list_free(&p.mentioned_texts);
    free(p.mentions.items);
    free(p.tokens.text.items);
    if (status == WS_OK) return WS_OK;
    return ws_error(status, "%s:%u: %s", origin, p.line, ws_error_message());
}

ws_status ws_scenario_load(ws_scenario *scenario, const char *path) {
    char *text = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(path, &text, &size));
    ws_status status = ws_scenario_parse(scenario, text, size, path, 1);
    free(text);
    if (status == WS_OK && ws_scenario_task_count(scenario) == 0)
        return ws_error(WS_ERR_INPUT, "%s:1: the scenario has no 'task' or 'root'", path);
    return status;
}

#include "scenario/print.h"

#include "core/words.h"

#include <inttypes.h>

static void print_name(FILE *out, const ws_scenario *scenario, const ws_statement *statement) {
    ws_name_scratch scratch;
    ws_name_space space = ws_op_forms[statement->op].name_space;
    const char *name = ws_scenario_name(scenario, space, statement->name, &scratch);
    if (space != WS_NAME_TEXT) {
        fprintf(out, " %s", name);
        return;
    }
    fputs(" \"", out);
    for (; *name; name++) {
        if (*name == '"' || *name == '\\') fputc('\\', out);
        fputc(*name, out);
    }
    fputc('"', out);
}

void ws_statement_print(FILE *out, const ws_scenario *scenario, uint32_t index) {
    const ws_statement *statement = &scenario->statements.items[index];
    const ws_op_form *form = &ws_op_forms[statement->op];
    if (!form->keyword) return;
    fputs(form->keyword, out);
    if (form->until) fputs(" until", out);
    if (form->amount_kind == WS_AMOUNT_DURATION)
        fprintf(out, " %s", ws_duration_word(statement->amount).text);
    if (form->name_space != WS_NAME_NONE) print_name(out, scenario, statement);
    if (form->amount_kind == WS_AMOUNT_COUNT) {
        if (statement->amount == WS_FOREVER)
            fputs(" forever", out);
        else if (statement->amount != 1 || statement->op == WS_OP_REPEAT)
            fprintf(out, " %" PRIu64, statement->amount);
    }
    while ((++statement)->op == WS_OP_OR) print_name(out, scenario, statement);
}

/* Prints one line, and returns the index of the last statement on it. */
static uint32_t print_line(FILE *out, const ws_scenario *scenario, uint32_t index, int *depth) {
    const ws_statement *statement = &scenario->statements.items[index];
    if (statement->op == WS_OP_END) --*depth;
    fprintf(out, "%*s", ws_op_starts_actor(statement->op) ? 0 : 2 * *depth, "");
    if (statement->op == WS_OP_END) fputc('}', out);
    ws_statement_print(out, scenario, index);
    if (!ws_op_opens_block(statement->op)) {
        while (scenario->statements.items[index + 1].op == WS_OP_OR) index++;
        return index;
    }
    if (statement->link != index + 2) {
        fputs(" {", out);
        ++*depth;
        return index;
    }
    bool braces = statement->op != WS_OP_ON_DROP;
    fputs(braces ? " { " : " ", out);
    ws_statement_print(out, scenario, index + 1);
    if (braces) fputs(" }", out);
    return statement->link;
}

void ws_scenario_print(FILE *out, const ws_scenario *scenario, const char *indent,
                       uint32_t *lines) {
    int depth = 1;
    for (uint32_t index = 0, line = 1; index < scenario->statements.count; line++) {
        fputs(indent, out);
        uint32_t last = print_line(out, scenario, index, &depth);
        fputc('\n', out);
        for (; index <= last; index++)
            if (lines) lines[index] = line;
    }
}

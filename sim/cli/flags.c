#include "cli/flags.h"

#include "core/kind.h"
#include "core/words.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, OPERAND_CODE = 1, JOBS_MAX = 1024 };

ws_status ws_read_switch(const char *text, void *target) {
    (void)text;
    *(bool *)target = true;
    return WS_OK;
}

ws_status ws_read_text(const char *text, void *target) {
    if (!*text) return ws_error(WS_ERR_INPUT, "the value is empty");
    *(const char **)target = text;
    return WS_OK;
}

ws_status ws_read_texts(const char *text, void *target) {
    WS_PUSH((ws_arguments *)target, text);
    return WS_OK;
}

ws_status ws_read_number(const char *text, void *target) {
    return ws_parse_number(text, 0, UINT64_MAX, target);
}

ws_status ws_read_count(const char *text, void *target) {
    return ws_parse_number(text, 1, INT64_MAX, target);
}

ws_status ws_read_duration(const char *text, void *target) {
    bool bare = *text && text[strspn(text, "0123456789.")] == '\0';
    char *duration = ws_format("%s%s", text, bare ? "s" : "");
    ws_status status = ws_parse_duration(duration, target);
    free(duration);
    if (status == WS_OK && *(uint64_t *)target == 0)
        return ws_error(WS_ERR_INPUT, "the duration must be more than zero");
    return status;
}

ws_status ws_read_each(const char *text, ws_flag_reader *read, void *target) {
    char *copy = ws_copy_text(text);
    ws_status status = WS_OK;
    for (char *rest = copy; rest && status == WS_OK;) status = read(strsep(&rest, ","), target);
    free(copy);
    return status;
}

ws_status ws_read_jobs(const char *text, void *target) {
    return ws_parse_number(text, 1, JOBS_MAX, target);
}

static ws_status add_kind(const char *name, void *kinds) {
    ws_kind kind = WS_KINDS;
    WS_TRY(ws_kind_parse(name, &kind));
    *(uint32_t *)kinds |= WS_KIND_BIT(kind);
    return WS_OK;
}

ws_status ws_read_kinds(const char *text, void *target) {
    return ws_read_each(text, add_kind, target);
}

ws_flag_set ws_command_flags(const ws_command *command, bool *wants_help) {
    ws_flag_set set = {0};
    for (size_t table = 0; table < WS_COUNT(command->flags); table++) {
        for (const ws_flag *flag = command->flags[table]; flag && flag->name; flag++) {
            WS_ASSERT(set.count + 1 < WS_FLAGS_MAX);
            set.items[set.count++] = *flag;
        }
    }
    set.items[set.count++] =
        (ws_flag){"help", NULL, "Show this help.", ws_read_switch, wants_help, 'h'};
    return set;
}

static int code_of(const ws_flag_set *set, size_t index) {
    return set->items[index].letter ? set->items[index].letter : FIRST_LONG_CODE + (int)index;
}

static const ws_flag *flag_with_code(const ws_flag_set *set, int code) {
    for (size_t i = 0; i < set->count; i++)
        if (code_of(set, i) == code) return &set->items[i];
    return NULL;
}

static ws_status refuse_flag(const ws_flag_set *set, const char *argument) {
    const ws_flag *known = flag_with_code(set, optopt);
    if (known)
        return ws_error(WS_ERR_INPUT, "--%s %s", known->name,
                        known->value_name ? "needs a value" : "takes no value");
    ws_word spelled[WS_FLAGS_MAX];
    const char *names[WS_FLAGS_MAX];
    for (size_t i = 0; i < set->count; i++) {
        snprintf(spelled[i].text, sizeof spelled[i].text, "--%s", set->items[i].name);
        names[i] = spelled[i].text;
    }
    ws_word typed;
    snprintf(typed.text, sizeof typed.text, "%.*s", (int)strcspn(argument, "="), argument);
    return ws_error(WS_ERR_INPUT, "unknown flag '%s'%s", typed.text,
                    ws_suggest(typed.text, names, set->count).text);
}

static ws_status read_flags(const ws_flag_set *set, int argc, char **argv, ws_arguments *operands) {
    struct option options[WS_FLAGS_MAX + 1] = {0};
    char letters[2 * WS_FLAGS_MAX + 3] = "-:"; /* Keep the order, and leave the messages to us. */
    char *end = letters + 2;
    for (size_t i = 0; i < set->count; i++) {
        const ws_flag *flag = &set->items[i];
        options[i] = (struct option){flag->name, flag->value_name ? required_argument : no_argument,
                                     NULL, code_of(set, i)};
        if (flag->letter) *end++ = flag->letter;
        if (flag->letter && flag->value_name) *end++ = ':';
    }
    optind = 0;
    for (;;) {
        int at = WS_MAX(optind, 1);
        int code = getopt_long(argc, argv, letters, options, NULL);
        if (code == -1) return WS_OK;
        if (code == OPERAND_CODE) {
            WS_PUSH(operands, optarg);
            continue;
        }
        const ws_flag *flag = flag_with_code(set, code);
        if (!flag) return refuse_flag(set, argv[at]);
        ws_status status = flag->read(optarg, flag->target);
        if (status != WS_OK) return ws_error(status, "--%s: %s", flag->name, ws_error_message());
    }
}

ws_status ws_command_parse(const ws_command *command, int argc, char **argv,
                           ws_invocation *invocation, bool *wants_help) {
    ws_flag_set set = ws_command_flags(command, wants_help);
    ws_arguments *operands = &invocation->operands;
    WS_TRY(read_flags(&set, argc, argv, operands));
    ws_arguments *rest = command->passes_on ? &invocation->passed_on : operands;
    for (int i = optind; i < argc; i++) WS_PUSH(rest, argv[i]);
    if (*wants_help) return WS_OK;
    if (operands->count < command->operands_min)
        return ws_error(WS_ERR_INPUT, "too few arguments; usage: wakesim %s %s", command->name,
                        command->operands);
    if (operands->count > command->operands_max)
        return ws_error(WS_ERR_INPUT, "unexpected argument '%s'; usage: wakesim %s %s",
                        operands->items[command->operands_max], command->name, command->operands);
    return WS_OK;
}

void ws_command_print_help(FILE *out, const ws_command *command) {
    fprintf(out, "usage: wakesim %s %s\n\n%s\n\n%s\n\nflags:\n", command->name, command->operands,
            command->summary, command->details);
    ws_flag_set set = ws_command_flags(command, NULL);
    for (size_t i = 0; i < set.count; i++) {
        const ws_flag *flag = &set.items[i];
        int width = fprintf(out, "  ");
        if (flag->letter) width += fprintf(out, "-%c, ", flag->letter);
        width += fprintf(out, "--%s %s", flag->name, flag->value_name ? flag->value_name : "");
        fprintf(out, "%*s%s\n", WS_MAX(28 - width, 1), "", flag->help);
    }
}

ws_exit ws_complain(ws_status status) {
    fflush(stdout);
    fprintf(stderr, "wakesim: %s\n", ws_error_message());
    return status == WS_ERR_INPUT ? WS_EXIT_USAGE : WS_EXIT_INTERNAL;
}

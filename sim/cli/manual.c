/* wakesim manual: the man page, from the tables that also give --help. */
#include "cli/commands.h"
#include "core/kind.h"

#include <string.h>

static const char opening[] =
    ".TH WAKESIM 1 \"\" \"wakesim " WS_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nwakesim \\- " WS_TAGLINE "\n"
    ".SH SYNOPSIS\n.B wakesim\n.I COMMAND\n.RI [ ARGUMENTS ]\n"
    ".SH DESCRIPTION\n"
    "wakesim generates task graphs and runs them on a real executor under seeded schedules.\n"
    "It judges each run against the waker contract, and shrinks each failure to a few lines\n"
    "that replay exactly.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n" WS_EXIT_STATUSES "\n"
    ".SH SEE ALSO\nThe full manual is in\n.IR share/doc/wakesim ,\nunder the same prefix.\n";

/* One line of text, in which roff takes nothing for a request or for a typographer's mark. */
static void print_line(const char *text, size_t length) {
    fputs("\\&", stdout);
    for (const char *at = text; at != text + length; at++) {
        const char *escape = *at == '\\' ? "\\e" : *at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : "";
        if (*escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void print_text(const char *font, const char *text) {
    if (*font) puts(font);
    print_line(text, strlen(text));
}

/* Blank lines part paragraphs, and an indented line is an example. */
static void print_details(const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (*text == ' ') puts(".nf");
        if (length)
            print_line(text, length);
        else
            puts(".PP");
        if (*text == ' ') puts(".fi");
        text += length + (text[length] == '\n');
    }
}

static void print_flag(const ws_flag *flag) {
    char label[96];
    int used = flag->letter ? snprintf(label, sizeof label, "-%c, ", flag->letter) : 0;
    snprintf(label + used, sizeof label - (size_t)used, "--%s%s%s", flag->name,
             flag->value_name ? " " : "", flag->value_name ? flag->value_name : "");
    print_text(".TP\n.B", label);
    print_text("", flag->help);
}

static void print_command(const ws_command *command) {
    char usage[160];
    snprintf(usage, sizeof usage, "wakesim %s %s", command->name, command->operands);
    print_text(".SS", usage);
    print_text("", command->summary);
    puts(".PP");
    print_details(command->details);
    ws_flag_set set = ws_command_flags(command, NULL);
    for (size_t i = 0; i < set.count; i++) print_flag(&set.items[i]);
}

static ws_exit run(const ws_invocation *invocation) {
    (void)invocation;
    fputs(opening, stdout);
    for (size_t i = 0; i < WS_COMMAND_COUNT; i++)
        if (!ws_commands[i]->unlisted) print_command(ws_commands[i]);
    puts(".SH KINDS OF FINDING\n.nf");
    for (size_t kind = 0; kind < WS_KINDS; kind++) print_text("", ws_kind_names[kind]);
    puts(".fi");
    fputs(closing, stdout);
    return WS_EXIT_CLEAN;
}

const ws_command ws_command_manual = {.name = "manual",
                                      .operands = "",
                                      .summary = "Print the man page, as roff.",
                                      .details = "It is installed as wakesim(1).\n\n"
                                                 "  wakesim manual | man -l -",
                                      .unlisted = true,
                                      .run = run};

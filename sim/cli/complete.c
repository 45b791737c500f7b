/* wakesim complete: what may come next on a command line. The scripts in shells/ call it. */
#include "campaign/target.h"
#include "cli/commands.h"
#include "core/words.h"

#include <stdlib.h>
#include <string.h>

static const char *typed; /* The word so far, after any --flag= */
static int kept;          /* So much of it is earlier items of a list with commas. */

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static void offer(const char *word, const char *description) {
    if (!starts_with(word, typed + kept)) return;
    printf("%.*s%s%s%s\n", kept, typed, word, *description ? "\t" : "", description);
}

static void offer_names(const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (names[i]) offer(names[i], "");
}

static void offer_executors(void) {
    ws_name_list names = ws_built_in_names();
    offer_names((const char *const *)names.items, names.count);
    ws_name_list_free(&names);
    puts(":files");
}

static void offer_commands(void) {
    for (size_t i = 0; i < WS_COMMAND_COUNT; i++)
        if (!ws_commands[i]->unlisted) offer(ws_commands[i]->name, ws_commands[i]->summary);
}

static void offer_flags(const ws_flag_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        char *word = ws_format("--%s", set->items[i].name);
        offer(word, set->items[i].help);
        free(word);
    }
}

static void offer_values(const ws_flag *flag) {
    if (!strcmp(flag->name, "executor")) {
        offer_executors();
    } else if (!strcmp(flag->value_name, "DIR")) {
        puts(":folders");
    } else if (!strcmp(flag->value_name, "FILE")) {
        puts(":files");
    } else {
        /* The flag's own reader knows its values: see where it looks for one that it lacks. */
        const char *comma = strrchr(typed, ',');
        kept = comma ? (int)(comma + 1 - typed) : 0;
        ws_on_unknown_name = offer_names;
        (void)flag->read("?", flag->target);
    }
}

/* The usage line says what the operands are. */
static void offer_operands(const ws_command *command, size_t position) {
    const char *usage = command->operands;
    if (position >= command->operands_max) return;
    bool repeats = memmem(usage, strcspn(usage, " "), "...", 3) != NULL;
    if (starts_with(usage, "EXECUTOR") && (position == 0 || repeats))
        offer_executors();
    else
        puts(starts_with(usage, "DIR") ? ":folders" : ":files");
}

/* The flag that `word` names, as --name, --name=value or -n, if it takes a value. */
static const ws_flag *flag_with_value(const ws_flag_set *set, const char *word) {
    size_t length = strcspn(word, "=");
    for (const ws_flag *flag = set->items; flag != set->items + set->count; flag++) {
        bool by_name = starts_with(word, "--") && length == 2 + strlen(flag->name) &&
                       starts_with(word + 2, flag->name);
        bool by_letter = flag->letter && word[0] == '-' && word[1] == flag->letter && !word[2];
        if (flag->value_name && (by_name || by_letter)) return flag;
    }
    return NULL;
}

static void complete_command(const ws_command *command, const char *const *before, size_t count) {
    ws_flag_set set = ws_command_flags(command, NULL);
    const ws_flag *awaited = NULL;
    size_t operands = 0;
    for (size_t i = 0; i < count; i++) {
        if (awaited) {
            awaited = NULL;
        } else if (!strcmp(before[i], "--")) {
            puts(":files");
            return;
        } else if (before[i][0] != '-') {
            operands++;
        } else if (!strchr(before[i], '=')) {
            awaited = flag_with_value(&set, before[i]);
        }
    }
    if (!awaited && strchr(typed, '=')) {
        awaited = flag_with_value(&set, typed);
        if (awaited) typed = strchr(typed, '=') + 1;
    }
    if (awaited)
        offer_values(awaited);
    else if (typed[0] == '-')
        offer_flags(&set);
    else
        offer_operands(command, operands);
}

static ws_exit run(const ws_invocation *invocation) {
    const char *const *words = invocation->operands.items;
    size_t last = invocation->operands.count - 1;
    const ws_command *command = NULL;
    typed = words[last];
    if (last == 0 || (last == 1 && !strcmp(words[0], "help")))
        offer_commands();
    else if (ws_command_find(words[0], &command) == WS_OK)
        complete_command(command, words + 1, last - 1);
    return WS_EXIT_CLEAN;
}

const ws_command ws_command_complete = {
    .name = "complete",
    .operands = "-- WORD...",
    .summary = "Complete the last word of a command line, for a shell.",
    .details = "It prints one candidate a line, with any description after a tab. A last line of\n"
               ":files or :folders means that paths fit too.\n\n"
               "  wakesim complete -- check fifo --only lo",
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .unlisted = true,
    .run = run};

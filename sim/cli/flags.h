/* Commands and their flags, as tables that drive parsing, --help, the man page and completion. */
#pragma once

#include "core/status.h"

#include <stdio.h>

typedef ws_texts ws_arguments;

/* Stores a flag's text, which is NULL for a switch, in `target`. */
typedef ws_status ws_flag_reader(const char *text, void *target);

ws_flag_reader ws_read_switch;   /* bool */
ws_flag_reader ws_read_text;     /* const char * */
ws_flag_reader ws_read_texts;    /* ws_arguments: the flag may be repeated. */
ws_flag_reader ws_read_number;   /* uint64_t */
ws_flag_reader ws_read_count;    /* uint64_t, at least 1. */
ws_flag_reader ws_read_duration; /* uint64_t nanoseconds. A bare number means seconds. */
ws_flag_reader ws_read_jobs;     /* uint64_t */
ws_flag_reader ws_read_kinds;    /* uint32_t, which gains a bit for each kind of finding. */

/* Reads each item of a list with commas. */
ws_status ws_read_each(const char *text, ws_flag_reader *read, void *target);

/* A table of these ends with {0}. */
typedef struct {
    const char *name;
    const char *value_name; /* NULL for a switch. */
    const char *help;
    ws_flag_reader *read;
    void *target;
    char letter; /* Or 0. */
} ws_flag;

#define WS_JSON_FLAG(target)                                                                       \
    { "json", NULL, "Print the result as one JSON object.", ws_read_switch, target, 0 }

typedef struct {
    ws_arguments operands;
    ws_arguments passed_on; /* What follows `--`, for a command that takes that. */
} ws_invocation;

typedef struct {
    const char *name;
    const char *operands; /* For the usage line, such as "EXECUTOR [SCENARIO...]". */
    const char *summary;  /* One line. */
    const char *details;  /* The rest of --help, with an example. */
    size_t operands_min, operands_max;
    bool passes_on;
    bool unlisted;           /* For scripts to call, so lists of the commands leave it out. */
    const ws_flag *flags[6]; /* Several tables, so that commands can share some. */
    ws_exit (*run)(const ws_invocation *invocation);
} ws_command;

enum { WS_FLAGS_MAX = 48 };

typedef struct {
    ws_flag items[WS_FLAGS_MAX];
    size_t count;
} ws_flag_set;

/* Those of all its tables, and then --help, which sets `wants_help`. */
ws_flag_set ws_command_flags(const ws_command *command, bool *wants_help);

/* argv[0] is the command's name. */
ws_status ws_command_parse(const ws_command *command, int argc, char **argv,
                           ws_invocation *invocation, bool *wants_help);
void ws_command_print_help(FILE *out, const ws_command *command);

/* Prints the message of a failed status, and returns the exit status for it. */
ws_exit ws_complain(ws_status status);

/* Every command, in the order of --help. Each is defined in the file of its name. */
#pragma once

#include "cli/flags.h"

#define WS_COMMANDS(X)                                                                             \
    X(check)                                                                                       \
    X(fuzz)                                                                                        \
    X(run)                                                                                         \
    X(replay)                                                                                      \
    X(explore)                                                                                     \
    X(merge)                                                                                       \
    X(convert)                                                                                     \
    X(compare)                                                                                     \
    X(view)                                                                                        \
    X(doctor)                                                                                      \
    X(list)                                                                                        \
    X(new)                                                                                         \
    X(build)                                                                                       \
    X(manual)                                                                                      \
    X(complete)                                                                                    \
    /* The list ends here. */

#define WS_DECLARE_COMMAND(name) extern const ws_command ws_command_##name;
WS_COMMANDS(WS_DECLARE_COMMAND)

#define WS_NUMBER_COMMAND(name) WS_COMMAND_##name,
enum { WS_COMMANDS(WS_NUMBER_COMMAND) WS_COMMAND_COUNT };

extern const ws_command *const ws_commands[WS_COMMAND_COUNT];

ws_status ws_command_find(const char *name, const ws_command **command);

#define WS_TAGLINE "deterministic simulation and fuzzing for schedulers"
#define WS_EXIT_STATUSES                                                                           \
    "0 clean, 1 findings, 2 bad usage or input, 3 inconclusive, 4 our own failure."

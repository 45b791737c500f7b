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
    /* The list ends here. */

#define WS_DECLARE_COMMAND(name) extern const ws_command ws_command_##name;
WS_COMMANDS(WS_DECLARE_COMMAND)

#include "cli/commands.h"

#include "core/words.h"

#define COMMAND_ADDRESS(name) &ws_command_##name,
#define COMMAND_NAME(name) #name,

const ws_command *const ws_commands[WS_COMMAND_COUNT] = {WS_COMMANDS(COMMAND_ADDRESS)};

ws_status ws_command_find(const char *name, const ws_command **command) {
    static const char *const names[] = {WS_COMMANDS(COMMAND_NAME)};
    size_t index = 0;
    WS_TRY(ws_parse_name("command", name, names, WS_COUNT(names), &index));
    *command = ws_commands[index];
    return WS_OK;
}

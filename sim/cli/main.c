#include "cli/commands.h"

#include <errno.h>
#include <string.h>

static void print_overview(FILE *out) {
    fputs("wakesim: " WS_TAGLINE "\n\n"
          "usage: wakesim COMMAND [ARGUMENTS]\n\ncommands:\n",
          out);
    for (size_t i = 0; i < WS_COMMAND_COUNT; i++)
        if (!ws_commands[i]->unlisted)
            fprintf(out, "  %-9s%s\n", ws_commands[i]->name, ws_commands[i]->summary);
    fputs("\n'wakesim COMMAND --help' describes one. Try 'wakesim check shared-flag'.\n"
          "Exit status: " WS_EXIT_STATUSES "\n",
          out);
}

static bool asks_for_help(const char *argument) {
    return !strcmp(argument, "help") || !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static ws_exit dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return WS_EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("wakesim " WS_VERSION);
        return WS_EXIT_CLEAN;
    }
    bool wants_help = asks_for_help(argv[1]);
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return WS_EXIT_CLEAN;
    }

    static ws_invocation invocation;
    const ws_command *command = NULL;
    ws_status status = ws_command_find(argv[wants_help ? 2 : 1], &command);
    if (status == WS_OK && !wants_help)
        status = ws_command_parse(command, argc - 1, argv + 1, &invocation, &wants_help);
    if (status != WS_OK) return ws_complain(status);
    if (!wants_help) return command->run(&invocation);
    ws_command_print_help(stdout, command);
    return WS_EXIT_CLEAN;
}

int main(int argc, char **argv) {
    ws_exit status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = ws_complain(
            ws_error(WS_ERR_SYSTEM, "cannot write to standard output: %s", strerror(errno)));
    return (int)status;
}

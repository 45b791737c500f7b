#include "cli/commands.h"
#include "core/words.h"

#include <errno.h>
#include <string.h>

#define COMMAND_ADDRESS(name) &ws_command_##name,
#define COMMAND_NAME(name) #name,
static const ws_command *const commands[] = {WS_COMMANDS(COMMAND_ADDRESS)};
static const char *const command_names[] = {WS_COMMANDS(COMMAND_NAME)};

static void print_overview(FILE *out) {
    fputs("wakesim: deterministic simulation and fuzzing for schedulers\n\n"
          "usage: wakesim COMMAND [ARGUMENTS]\n\ncommands:\n",
          out);
    for (size_t i = 0; i != WS_COUNT(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'wakesim COMMAND --help' describes one. Try 'wakesim check shared-flag'.\n"
          "Exit status: 0 clean, 1 findings, 2 bad usage or input, 3 inconclusive, 4 our own "
          "failure.\n",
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
    size_t index = 0;
    ws_status status = ws_parse_name("command", argv[wants_help ? 2 : 1], command_names,
                                     WS_COUNT(commands), &index);
    if (status == WS_OK && !wants_help)
        status = ws_command_parse(commands[index], argc - 1, argv + 1, &invocation, &wants_help);
    if (status != WS_OK) return ws_complain(status);
    if (!wants_help) return commands[index]->run(&invocation);
    ws_command_print_help(stdout, commands[index]);
    return WS_EXIT_CLEAN;
}

int main(int argc, char **argv) {
    ws_exit status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = ws_complain(
            ws_error(WS_ERR_SYSTEM, "cannot write to standard output: %s", strerror(errno)));
    return (int)status;
}

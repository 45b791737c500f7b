/* Other programs, such as compilers. */
#pragma once

#include "cli/flags.h"

/* Adds each blank-separated word, as make does with $CC. The words point into the text. */
void ws_push_words(ws_arguments *command, char *text);

/* Runs it without a shell and with no signal blocked, and waits. All that it prints goes to
 * standard error. It is bad input if the program cannot be started or fails. */
ws_status ws_tool_run(ws_arguments *command);

/* The same, but its standard output goes to a new file. */
ws_status ws_tool_capture(ws_arguments *command, const char *output_path);

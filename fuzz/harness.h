/* The one harness, for both engines. */
#pragma once

#include "feedback.h"

/* Reads the arguments that start with `--`, which engines leave alone, and loads the target. Ends
 * the process if it cannot. */
void ws_harness_load(int argc, char **argv);

/* Call it in the process that will run inputs, once the engine has set up its signal handlers. */
void ws_harness_begin(void);

/* Runs the input under at most so many schedules. A finding goes to the campaign that started us,
 * or else is printed, saved, and followed by abort(). */
void ws_harness_run(const uint8_t *bytes, size_t size, uint32_t schedules,
                    uint8_t counters[WS_COUNTERS]);

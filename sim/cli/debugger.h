/* Stopping a replay under gdb. */
#pragma once

#include "campaign/trace.h"
#include "cli/flags.h"

/* Reads an event's number, or `end`, which is WS_NEVER. */
ws_flag_reader ws_read_event;

/* Runs the trace, whose target is loaded, in this process, and traps at the event. Unless a
 * debugger is attached, it first starts the same command again under gdb. */
ws_status ws_debug_trace(const ws_trace *trace, uint64_t event);

/* Signals that simulated code brings on itself. */
#pragma once

#include "world/place.h"

#include <signal.h>

/* Installs the handlers. Signals that strike the host go on to the handlers from before. */
void ws_crash_catch(void);

/* Installs a handler that runs on the spare stack, and may end the run instead of returning. */
void ws_signal_handle(int number, void (*handler)(int, siginfo_t *, void *), struct sigaction *old);

/* For such a handler: the stack that it interrupted. */
const ws_stack *ws_signal_stack(void);

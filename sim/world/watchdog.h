/* Ends a run that goes on without an event or a scheduling step. It ticks by SIGVTALRM, and stops
 * at the first tick that finds it disarmed, so a waiting host is interrupted once at most. */
#pragma once

#include "core/base.h"

/* Before entering the world. Also catches crashes. It costs one test unless the timer has stopped,
 * or the process has forked. */
void ws_watchdog_arm(void);
void ws_watchdog_disarm(void);
void ws_watchdog_feed(void);

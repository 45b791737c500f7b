/* Vector clocks. A ws_handover is the number of one, or 0 before it is first needed. */
#pragma once

#include "world/scheduler.h"

enum { WS_THREAD_SHIFT = 16, WS_TIME_SHIFT = 32 }; /* In a thread's stamp. */

/* Gives the thread a clock, and makes all that the current one has done happen before it. */
void ws_vector_clocks_add_thread(ws_thread *thread);

void ws_vector_clock_join(ws_handover *into, ws_handover from);

/* As ws_handover_release, but what the handover held before is forgotten, or has been acquired. */
void ws_handover_replace(ws_handover *handover);

/* Where code was while it was waited out as a hang. Code that stalls there again needs no such
 * wait, and any other gets it in full, since it may only be slow. Forked processes share what is
 * known. */
#pragma once

#include "world/place.h"

void ws_endless_open(void); /* Before any fork. The others are safe in a signal handler. */

void ws_endless_suspect(const ws_stack *stack);
void ws_endless_confirm(void); /* The suspects, of which there are then none. */
void ws_endless_acquit(void);

void ws_endless_distrust(bool distrusted); /* Meanwhile nothing is known, here and in children. */

bool ws_endless_any(void);
bool ws_endless_has(const ws_stack *stack);

#pragma once

/* Two threads that call this at once may get the same number. */
int take_ticket(void);

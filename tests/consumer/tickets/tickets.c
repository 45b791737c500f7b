#include "tickets.h"

#include <stdatomic.h>

#ifdef TICKETS_ARE_BUILT /* A private definition, which a rebuild must keep. */
int take_ticket(void) {
    static atomic_int next;
    int mine = next;
    next = mine + 1;
    return mine;
}
#endif

/* Wakers do nothing, and every pending task goes to the back. No wake can be lost, but the thread
 * never rests, and a task that forgets to arrange its wake seems to work. */
#include "local.h"
#include "shared_waker.h"

static void wake(void *data) {
    (void)data;
}

static inline bool poll_next(executor *self) {
    job *it = pop_front(self);
    if (!it) return false;
    job_poll(it, shared_waker(NULL));
    push_back(it);
    job_release(it);
    return true;
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        LOCAL_EXECUTOR,
        .name = "busy-poll",
        .description = "Ignores wakes, and polls every pending task in turn without rest.",
        .fairness = WS_FAIR_ROUND_ROBIN,
    };
    return &table;
}

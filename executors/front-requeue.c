/* As fifo, but a task that is woken during its own poll goes to the front. A yield then gives way
 * to nobody, and the others starve. */
#include "job_waker.h"

static inline void schedule(job *it) {
    if (!it->polling)
        push_back(it);
    else if (job_claim(it))
        STAILQ_INSERT_HEAD(&it->owner->ready, it, in_ready);
}

static inline bool poll_next(executor *self) {
    return take_turn(pop_front(self));
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        LOCAL_EXECUTOR,
        .name = "front-requeue",
        .description = "A task that wakes itself goes to the front, and starves the others.",
        .fairness = WS_FAIR_ROUND_ROBIN,
    };
    return &table;
}

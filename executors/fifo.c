/* The reference executor. Each task has its own waker, and a wake queues it once, at the back. */
#include "job_waker.h"

static inline void schedule(job *it) {
    push_back(it);
}

static inline bool poll_next(executor *self) {
    return take_turn(pop_front(self));
}

/* The fault behind `-o cancel=leak`: the task never runs again, but nor do its destructors. */
static void cancel_and_forget(void *self, void *handle) {
    job *it = handle;
    if (it && it->task && !it->polling)
        (void)job_take_task(it);
    else
        local_cancel(self, handle);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {
        LOCAL_EXECUTOR,
        .name = "fifo",
        .description = "A wake queues its task once, at the back. Correct, unless -o cancel=leak.",
        .fairness = WS_FAIR_ROUND_ROBIN,
    };
    static const char *const cancel_modes[] = {"drop", "leak", NULL};
    if (ws_option_choice("cancel", cancel_modes) == 1) table.cancel = cancel_and_forget;
    return &table;
}

/* Every waker sets the same flag. A pending task is queued again if the flag is set, and otherwise
 * set aside. The flag cannot say whose wake it holds, so a task that was set aside stays there.
 *
 * By default it is never cleared, and after one wake every pending task spins. `-o clear=poll`
 * clears it before each poll: right for yields, but a later wake still belongs to nobody. */
#include "local.h"
#include "shared_waker.h"

static bool woken;
static bool clears_before_poll;

static void wake(void *flag) {
    *(bool *)flag = true;
}

static inline bool poll_next(executor *self) {
    job *it = pop_front(self);
    if (!it) return false;
    if (clears_before_poll) woken = false;
    job_poll(it, shared_waker(&woken));
    if (woken) push_back(it);
    job_release(it);
    return true;
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {
        LOCAL_EXECUTOR,
        .name = "shared-flag",
        .description = "All wakers set one flag: loses wakes, and spins unless -o clear=poll.",
        .fairness = WS_FAIR_ROUND_ROBIN,
    };
    static const char *const clear_modes[] = {"never", "poll", NULL};
    clears_before_poll = ws_option_choice("clear", clear_modes) == 1;
    return &table;
}

/* Condition variables and futexes: waits that have no state of their own. */
#include "core/choice.h"
#include "os/sync.h"
#include "world/fault.h"
#include "world/race.h"

#include <linux/futex.h>

enum { SPURIOUS_ODDS = 32 };

struct __attribute__((may_alias)) ws_condition {
    clockid_t clock;
};
WS_OVERLAY(ws_condition, pthread_cond_t);

static uint32_t rarely(ws_random *random, uint32_t options) {
    (void)options;
    return ws_random_one_in(random, SPURIOUS_ODDS);
}

bool ws_happens_spuriously(void) {
    return ws_choose(WS_CHOICE_SPURIOUS, 2, rarely);
}

int ws_condition_init(ws_condition *condition, const pthread_condattr_t *attributes) {
    ws_sync_init(condition);
    condition->clock = CLOCK_REALTIME;
    return attributes ? pthread_condattr_getclock(attributes, &condition->clock) : 0;
}

int ws_condition_wait(ws_condition *condition, ws_mutex *mutex, ws_timeout timeout,
                      uintptr_t caller) {
    if (!ws_timeout_valid(timeout)) return EINVAL;
    ws_sync_step(condition, "A condition variable", 0, caller);
    int error = ws_mutex_release(mutex);
    if (error) return error;
    bool woken = ws_happens_spuriously() ||
                 ws_thread_wait(condition, ws_timeout_deadline(timeout), "a condition variable");
    error = ws_mutex_lock(mutex, WS_UNTIMED, caller);
    return error || woken ? error : ETIMEDOUT;
}

/* On a stack, later calls soon wipe out the tombstone, so there the race check stands in. */
static void note_use(const ws_condition *condition, bool destroys, uintptr_t caller) {
    static const ws_race_subject subject = {
        "condition variable", {"signalled it", "destroyed it"}, ""};
    if (ws_race_tracking && ws_space_is_stack((uintptr_t)condition))
        ws_race_touch(condition, destroys, &subject, caller);
}

int ws_condition_destroy(ws_condition *condition) {
    note_use(condition, true, WS_CALLER);
    return ws_sync_destroy(condition, WS_CALLER);
}

int ws_condition_wake(ws_condition *condition, uint32_t most, uintptr_t caller) {
    ws_sync_step(condition, "A condition variable", 1, caller);
    note_use(condition, false, caller);
    ws_thread_wake_some(condition, most);
    ws_sync_step_after(caller);
    return 0;
}

static int model_pthread_cond_wait(ws_condition *condition, ws_mutex *mutex) {
    return ws_condition_wait(condition, mutex, WS_UNTIMED, WS_CALLER);
}

static int model_pthread_cond_timedwait(ws_condition *condition, ws_mutex *mutex,
                                        const struct timespec *time) {
    ws_heap_check(condition, "used for synchronisation");
    return ws_condition_wait(condition, mutex, (ws_timeout){condition->clock, time}, WS_CALLER);
}

static int model_pthread_cond_clockwait(ws_condition *condition, ws_mutex *mutex, clockid_t clock,
                                        const struct timespec *time) {
    return ws_condition_wait(condition, mutex, (ws_timeout){clock, time}, WS_CALLER);
}

static int model_pthread_cond_signal(ws_condition *condition) {
    return ws_condition_wake(condition, 1, WS_CALLER);
}

static int model_pthread_cond_broadcast(ws_condition *condition) {
    return ws_condition_wake(condition, UINT32_MAX, WS_CALLER);
}

static long futex_wait(const uint32_t *word, uint32_t expected, uint64_t deadline_ns) {
    ws_heap_check(word, "used for synchronisation");
    if (*word != expected) return -EAGAIN;
    return ws_happens_spuriously() || ws_thread_wait(word, deadline_ns, "a futex") ? 0 : -ETIMEDOUT;
}

long ws_futex(uint32_t *word, int operation, uint32_t value, const struct timespec *time,
              uint32_t third, uintptr_t caller) {
    if ((uintptr_t)word % sizeof *word) return -EINVAL;
    int command = operation & FUTEX_CMD_MASK;
    bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
    if (waits && !ws_duration_valid(time)) return -EINVAL;
    bool masked = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
    if (masked && !third) return -EINVAL;
    /* A wake may come after the word has been freed, so only a wait is checked for that. */
    ws_step(word, (uint64_t)command, caller);

    clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    if (waits)
        return futex_wait(word, value,
                          masked ? ws_deadline_at(clock, time) : ws_deadline_after(time));
    bool requeues = command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE;
    if (command == FUTEX_CMP_REQUEUE && *word != third) return -EAGAIN;
    if (!requeues && !masked && command != FUTEX_WAKE)
        ws_unmodelled("a rare futex operation", NULL);
    /* Waking more than was asked for is a spurious wakeup, which every waiter must bear. */
    bool all = requeues || (masked && third != FUTEX_BITSET_MATCH_ANY);
    uint32_t woken = ws_thread_wake_some(word, all ? UINT32_MAX : WS_MAX(value, 1));
    ws_sync_step_after(caller);
    return woken;
}

const ws_import ws_condition_imports[] = {WS_MODEL_AS(pthread_cond_init, ws_condition_init),
                                          WS_MODEL_AS(pthread_cond_destroy, ws_condition_destroy),
                                          WS_MODEL(pthread_cond_wait),
                                          WS_MODEL(pthread_cond_timedwait),
                                          WS_MODEL(pthread_cond_clockwait),
                                          WS_MODEL(pthread_cond_signal),
                                          WS_MODEL(pthread_cond_broadcast),
                                          {0}};

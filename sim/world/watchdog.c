#include "world/watchdog.h"

#include "core/event.h"
#include "core/hash.h"
#include "core/words.h"
#include "world/clock.h"
#include "world/cpu.h"
#include "world/crash.h"
#include "world/endless.h"
#include "world/fault.h"
#include "world/module.h"
#include "world/scheduler.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

/* The kernel's CPU timers are as coarse as its tick, so this one goes by the wall clock, and then
 * reads the CPU time. */
#define SLOW_TICK_NS (50 * WS_MS)
#define QUICK_TICK_NS (500 * WS_US)
#define KNOWN_HANG_NS (2 * WS_MS)
#define RETRY_NS (25 * WS_US)
/* Where a signal takes long, the code must still get to move on. */
#define RETRY_GROWTH_NS UINT64_C(100)
#define BLOCKED_LEAST_NS (200 * WS_MS)

enum { RETRIES_MAX = 2000 };

static uint64_t patience = WS_SECOND;
static timer_t timer;
static bool timer_exists;
static volatile sig_atomic_t ticking, armed;
static uint64_t meals;

static struct {
    uint64_t progress, cpu_ns, blocked_ns;
    uint32_t ticks, retries;
    bool suspected, endless;
} stall;

static uint64_t tick_ns(void) {
    if (stall.blocked_ns) return SLOW_TICK_NS; /* The ticks themselves must not pass for work. */
    bool quick = stall.suspected || ws_endless_any() || patience < SLOW_TICK_NS;
    return quick ? QUICK_TICK_NS : SLOW_TICK_NS;
}

static void tick_in(uint64_t delay_ns) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = (long)delay_ns}, NULL);
}

static uint64_t cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * WS_SECOND + (uint64_t)now.tv_nsec;
}

_Noreturn static void report_hang(uintptr_t pc) {
    const ws_stack *stack = ws_signal_stack();
    const ws_module *module = ws_module_at(stack->count ? stack->pcs[0] : pc);
    bool others = ws_threads.runnable > 1 || ws_clock_next_deadline() != WS_NEVER;
    if (others && module && !module->instrumented_atomics) {
        ws_fault_set(
            WS_HANG, "an uninstrumented loop",
            "a thread that may be waiting for another loops in uninstrumented code, where it "
            "cannot be preempted ('wakesim build' mends that)");
        ws_fault_end_with_place(stack);
        ws_world_stop(WS_STOP_UNMODELLED);
    }
    ws_fault_set(WS_HANG, "", "The code runs on without ever calling back or returning.");
    /* A tick lands anywhere in the loop, but always under the same call from the simulator. */
    if (stack->count) {
        ws_stack entry = ws_stack_of_call(stack->pcs[stack->unbroken - 1] + 1);
        ws_fault_add_entry_site(&entry);
    }
    ws_fault_add_line(stack, "looping");
    ws_world_stop(WS_STOP_FAULT);
}

static bool is_endless(uint64_t spent_ns) {
    stall.suspected = spent_ns >= patience / 2;
    if (!stall.suspected && (spent_ns < KNOWN_HANG_NS || !ws_endless_any())) return false;
    const ws_stack *stack = ws_signal_stack();
    if (ws_endless_has(stack)) return true;
    if (stall.suspected) ws_endless_suspect(stack);
    if (spent_ns < patience) return false;
    ws_endless_confirm();
    return true;
}

/* Returns the delay until the next tick. */
static uint64_t judge(void *context) {
    uint64_t progress =
        ws_hash_number(ws_world_runs, ws_events_count() + ws_scheduler.steps + meals);
    if (progress != stall.progress) {
        stall = (__typeof__(stall)){.progress = progress};
        ws_endless_acquit();
        return tick_ns();
    }
    if (!stall.ticks++) stall.cpu_ns = cpu_ns();
    stall.blocked_ns = ws_cpu_in_system_call(context) ? stall.blocked_ns + tick_ns() : 0;
    uint64_t spent_ns = cpu_ns() - stall.cpu_ns;
    if (stall.blocked_ns >= WS_MAX(patience, BLOCKED_LEAST_NS) && spent_ns < stall.blocked_ns / 2)
        ws_unmodelled("a system call that blocks", ws_signal_stack());
    stall.endless = stall.endless || is_endless(spent_ns);
    if (!stall.endless) return tick_ns();

    /* Elsewhere it may be inside malloc or stdio, which the host still needs. */
    uintptr_t pc = ws_cpu_pc(context);
    if (ws_module_at(pc) || ++stall.retries > RETRIES_MAX) report_hang(pc);
    return RETRY_NS + stall.retries * RETRY_GROWTH_NS;
}

static void on_tick(int number, siginfo_t *info, void *context) {
    (void)info;
    int saved_errno = errno;
    ticking = false;
    if (armed && patience != WS_NEVER) {
        uint64_t delay_ns = ws_simulating() ? judge(context) : tick_ns();
        /* Until this handler returns, or on a slow machine the ticks would pile up on its stack. */
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, number);
        sigprocmask(SIG_BLOCK, &set, NULL);
        tick_in(delay_ns);
        ticking = true;
    }
    errno = saved_errno;
}

static void forget_timer(void) {
    timer_exists = false;
    ticking = false;
}

WS_COLD static void start_ticking(void) {
    static bool watches_forks;
    if (!watches_forks) watches_forks = !pthread_atfork(NULL, NULL, forget_timer);
    if (!timer_exists) {
        ws_endless_open();
        ws_signal_handle(SIGVTALRM, on_tick, NULL);
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
        event._sigev_un._tid = gettid();
        if (timer_create(CLOCK_MONOTONIC, &event, &timer)) ws_die("cannot create a timer");
        timer_exists = true;
    }
    /* Each time, since a fuzzer installs handlers of its own after loading. */
    ws_crash_catch();
    ticking = true;
    if (patience != WS_NEVER) tick_in(tick_ns());
}

void ws_watchdog_arm(void) {
    armed = true; /* First, so that no tick from here on is the last. */
    if (WS_UNLIKELY(!ticking)) start_ticking();
}

void ws_watchdog_disarm(void) {
    armed = false;
}

void ws_watchdog_feed(void) {
    meals++;
}

void ws_world_set_patience(uint64_t patience_ns) {
    ticking = false;
    patience = patience_ns;
}
